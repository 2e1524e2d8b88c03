// A neighbour search, as the steps of runtime/patterns/particles/search.hpp. The host
// defines the types Coordinate and Coordinates, one of a position's values and four.

#define BLOCK_HEIGHT 256
#define SLICE_HEIGHT 32

typedef struct {
  int columns[3];
  int cells[3];
  float box[3];
  int reach;
  float squared_radius;
  int first_layer;
  int layers;
  int first_ghost_layer;
} LocalGrid;

#define LAYER_CELLS (local_grid.cells[0] * local_grid.cells[1])
#define OWN_CELLS (uint)(local_grid.layers * LAYER_CELLS)
// Below OWN_CELLS only for a spot in the local_grid's own layers.
#define OWN_CELL_OF(spot) (uint)(as_int((spot).w) - local_grid.first_layer * LAYER_CELLS)

// counters[0] counts the leavers. counters[1] is `items` less the first row that is not finite.
__kernel void locate(const __global Coordinate* restrict positions, __global float4* restrict spots,
                     __global int* restrict leavers, __global int* counters, long items,
                     LocalGrid local_grid, Coordinates inverse_sides, int columns) {
  const long row = get_global_id(0);
  if (row >= items) return;
  const Coordinate inverse[3] = {inverse_sides.x, inverse_sides.y, inverse_sides.z};
  float at[3];
  int cell = 0;
#pragma unroll
  for (int axis = 2; axis >= 0; --axis) {
    const Coordinate turns = positions[row * columns + local_grid.columns[axis]] * inverse[axis];
    if (!isfinite(turns)) atomic_max(counters + 1, (int)(items - row));
    const float fraction = isfinite(turns) ? (float)(turns - floor(turns)) : 0.0f;
    const int count = local_grid.cells[axis];
    at[axis] = fraction * local_grid.box[axis];
    cell = cell * count + min((int)(fraction * count), count - 1);
  }
  const float4 spot = (float4)(at[0], at[1], at[2], as_float(cell));
  spots[row] = spot;
  if (OWN_CELL_OF(spot) >= OWN_CELLS) leavers[atomic_inc(counters)] = row;
}

__kernel void clear(__global int* values, long items) {
  if (get_global_id(0) < items) values[get_global_id(0)] = 0;
}

// `places` gets each row's place in its cell, by the order of arrival.
__kernel void count_cells(const __global float4* restrict spots, __global int* counts,
                          __global int* restrict places, long items, LocalGrid local_grid) {
  const long row = get_global_id(0);
  if (row >= items) return;
  const uint cell = OWN_CELL_OF(spots[row]);
  if (cell < OWN_CELLS) places[row] = atomic_inc(counts + cell);
}

__kernel void sum_pencils(const __global int* restrict counts, __global int* restrict sums,
                          long items, LocalGrid local_grid) {
  const long pencil = get_global_id(0);
  if (pencil >= items) return;
  int sum = 0;
  for (int cell = 0; cell < local_grid.cells[0]; ++cell)
    sum += counts[pencil * local_grid.cells[0] + cell];
  sums[pencil] = sum;
}

// Turns the cells' counts into their starts.
__kernel void scan_pencils(__global int* restrict starts,
                           const __global int* restrict pencil_starts, long items,
                           LocalGrid local_grid) {
  const long pencil = get_global_id(0);
  if (pencil >= items) return;
  __global int* own = starts + pencil * local_grid.cells[0];
  int start = pencil_starts[pencil];
  for (int cell = 0; cell < local_grid.cells[0]; ++cell) {
    const int count = own[cell];
    own[cell] = start;
    start += count;
  }
  if (pencil == items - 1) own[local_grid.cells[0]] = start;
}

__kernel void place(const __global float4* restrict spots, const __global int* restrict starts,
                    const __global int* restrict places, __global int* restrict by_cell, long items,
                    LocalGrid local_grid) {
  const long row = get_global_id(0);
  if (row >= items) return;
  const uint cell = OWN_CELL_OF(spots[row]);
  if (cell < OWN_CELLS) by_cell[starts[cell] + places[row]] = row;
}

// Orders each cell by its particles' numbers, so that chance has no part in the result.
__kernel void order_cells(const __global float4* restrict spots,
                          const __global long* restrict numbers,
                          const __global int* restrict starts, const __global int* restrict by_cell,
                          __global int* restrict order, long items, LocalGrid local_grid) {
  if (get_global_id(0) >= items) return;
  const int row = by_cell[get_global_id(0)];
  const uint cell = OWN_CELL_OF(spots[row]);
  int before = starts[cell];
  for (int i = starts[cell]; i < starts[cell + 1]; ++i)
    before += numbers[by_cell[i]] < numbers[row];
  order[before] = row;
}

// The cells within `reach` of `cell`, each once, from x up to y. They wrap round.
SCFREE_INLINE int2 around(int cell, int reach, int count) {
  return 2 * reach + 1 >= count ? (int2)(0, count) : (int2)(cell - reach, cell + reach + 1);
}

SCFREE_INLINE int wrap(int cell, int count) {
  return cell + (cell < 0 ? count : cell >= count ? -count : 0);
}

SCFREE_INLINE int local_layer(LocalGrid local_grid, int layer) {
  if ((uint)(layer - local_grid.first_layer) < local_grid.layers)
    return layer - local_grid.first_layer;
  return local_grid.layers + (layer != local_grid.first_ghost_layer);
}

SCFREE_INLINE float squared_distance(float3 a, float3 b, float3 box) {
  const float3 direct = fabs(a - b);
  const float3 apart = fmin(direct, box - direct);
  return mad(apart.x, apart.x, mad(apart.y, apart.y, apart.z * apart.z));
}

// An item for each ELL row. counters[0] gets the length of the longest list that does not fit, and
// those after it the pairs of each block.
__kernel void list_neighbours(const __global float4* restrict spots,
                              const __global int* restrict starts, __global int* restrict counts,
                              __global int* restrict others, __global int* counters, long items,
                              LocalGrid local_grid, int owned, int width) {
  const int row = get_global_id(0);
  if (row >= owned) {
    if (row < items) counts[row] = 0;
    return;
  }
  const float4 own = spots[row];
  const float3 box = (float3)(local_grid.box[0], local_grid.box[1], local_grid.box[2]);
  const int cell = as_int(own.w);
  const int length = local_grid.cells[0];
  const int2 along = around(cell % length, local_grid.reach, length);
  const int2 pencils = around(cell / length % local_grid.cells[1], 1, local_grid.cells[1]);
  const int2 layers = around(cell / LAYER_CELLS, 1, local_grid.cells[2]);
  __global int* list =
      others + (long)(row / SLICE_HEIGHT) * width * SLICE_HEIGHT + row % SLICE_HEIGHT;

  int count = 0;
  for (int layer = layers.x; layer < layers.y; ++layer) {
    for (int pencil = pencils.x; pencil < pencils.y; ++pencil) {
      const __global int* cells =
          starts + local_layer(local_grid, wrap(layer, local_grid.cells[2])) * LAYER_CELLS +
          wrap(pencil, local_grid.cells[1]) * length;
      // One run of rows, or two where the pencil wraps.
      for (int shift = along.x < 0 ? -length : 0; shift < along.y; shift += length) {
        const int end = cells[min(along.y - shift, length)];
#pragma unroll 4
        for (int other = cells[max(along.x - shift, 0)]; other < end; ++other) {
          const float squared = squared_distance(spots[other].xyz, own.xyz, box);
          if (squared < local_grid.squared_radius && other != row) {
            if (count < width) list[(long)count * SLICE_HEIGHT] = other;
            ++count;
          }
        }
      }
    }
  }
  counts[row] = min(count, width);
  if (count > width) atomic_max(counters, count);
  atomic_add(counters + 1 + row / BLOCK_HEIGHT, count);
}
