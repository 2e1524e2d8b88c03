// A work-group's share of the pass in moments.hpp. Columns form panels of TILES tiles of TILE
// columns each. For each pair of panels the rows pass through local memory, DEPTH for each slice at
// a time, and a job multiplies one pair of tiles. STRIDE is that of the totals.

#define WIDTH columns(points)
#define PANEL (TILES * TILE)
#define PANELS CEIL_DIV(WIDTH, PANEL)
#define SIDES (PANELS == 1 ? 1 : 2)

#define STEP_ROWS (SLICES * DEPTH)
#define STEP_VALUES (STEP_ROWS * PANEL)
#define FETCHES CEIL_DIV(STEP_VALUES, SCFREE_GROUP_SIZE)
// A slice's sums pass on to the totals after about 256 rows.
#define BLOCK_ROWS (256 / DEPTH * STEP_ROWS)

// A tile's products row by row, and then the sums of its left columns.
#define STATISTICS (TILE * TILE + TILE)

SCFREE_INLINE int2 tiles_of(int job) {
  return PANELS == 1 ? pair_in_triangle(job) : (int2)(job / TILES, job % TILES);
}

// A tile's columns come in fours, far apart, so that neighbouring jobs read neighbouring banks.
SCFREE_INLINE int column_in_panel(int tile, int i) { return (i / 4 * TILES + tile) * 4 + i % 4; }

SCFREE_INLINE int key_of(int2 panels, int job, int statistic) {
  const int2 tiles = tiles_of(job);
  const bool is_sum = statistic >= TILE * TILE;
  const int i = select(is_sum, statistic % TILE, statistic / TILE);
  const int left = panels.x * PANEL + column_in_panel(tiles.x, i);
  const int right = panels.y * PANEL + column_in_panel(tiles.y, statistic % TILE);
  const bool one_panel = panels.x == panels.y;
  const bool one_tile = one_panel && tiles.x == tiles.y;
  if (max(left, right) >= WIDTH || (one_panel && tiles.x > tiles.y)) return -1;
  if (is_sum) return select(one_tile, STRIDE * STRIDE + left, -1);
  return select(one_tile && left > right, -1, min(left, right) * STRIDE + max(left, right));
}

// Starts to load this item's share of a panel of `count` rows. What lies outside repeats the edge.
SCFREE_INLINE void fetch(const __global real* first_row, int count, int panel, real* fetched) {
  EACH(i, FETCHES) {
    const uint place = get_local_id(0) + i * SCFREE_GROUP_SIZE;
    const uint row = min(place / PANEL, (uint)count - 1);
    fetched[i] = first_row[row * WIDTH + min(panel * PANEL + place % PANEL, WIDTH - 1U)];
  }
}

SCFREE_INLINE void stage(SCFREE_PARAMETERS, const real* fetched, int count, int panel,
                         __local real* staged) {
  EACH(i, FETCHES) {
    const uint place = get_local_id(0) + i * SCFREE_GROUP_SIZE;
    const uint column = panel * PANEL + place % PANEL;
    const real framed = (fetched[i] - at(frame, 0, column)) * at(frame, 1, column);
    if (place < STEP_VALUES) staged[place] = select(place < count * PANEL, framed, 0);
  }
}

SCFREE_INLINE void load_tile(const __local real* row, int tile, real* values) {
  EACH(i, TILE / 4) {
    const real4 four = *(const __local real4*)(row + column_in_panel(tile, 4 * i));
    values[4 * i] = four.x;
    values[4 * i + 1] = four.y;
    values[4 * i + 2] = four.z;
    values[4 * i + 3] = four.w;
  }
}

SCFREE_INLINE void multiply(const __local real* staged, int2 tiles, real* sums) {
  EACH(depth, DEPTH) {
    const __local real* row = staged + (depth * SLICES + min(OWN_SLICE, SLICES - 1)) * PANEL;
    real left[TILE];
    real right[TILE];
    load_tile(row, tiles.x, left);
    load_tile(row + (SIDES - 1) * STEP_VALUES, tiles.y, right);
    EACH(i, TILE) {
      EACH(j, TILE) sums[i * TILE + j] = fma(left[i], right[j], sums[i * TILE + j]);
      sums[TILE * TILE + i] += left[i];
    }
  }
}

// Each step's rows are fetched while the last step's are multiplied.
SCFREE_INLINE void add_block(SCFREE_PARAMETERS, const __global real* block, int count,
                             int2 panels) {
  __local real* staged = (__local real*)scratch;
  const int2 tiles = tiles_of(OWN_JOB);
  const int panel[2] = {panels.x, panels.y};
  real sums[STATISTICS];
  real fetched[SIDES][FETCHES];
  EACH(i, STATISTICS) sums[i] = 0;
  EACH(side, SIDES) fetch(block, count, panel[side], fetched[side]);

  for (int done = 0; done < count; done += STEP_ROWS) {
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(side, SIDES) {
      stage(SCFREE_ARGUMENTS, fetched[side], count - done, panel[side],
            staged + side * STEP_VALUES);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const int next = min(done + STEP_ROWS, count - 1);
    EACH(side, SIDES) fetch(block + next * WIDTH, count - next, panel[side], fetched[side]);
    multiply(staged, tiles, sums);
  }
  emit_over_slices(SCFREE_ARGUMENTS, staged, panels, sums, STATISTICS);
}

SCFREE_INLINE void add_moments(SCFREE_PARAMETERS) {
  for (long begin = 0; begin < task_size; begin += BLOCK_ROWS) {
    const int count = min(task_size - begin, BLOCK_ROWS);
    IN_TURN(pair, PANELS * (PANELS + 1) / 2) {
      const int2 panels = PANELS == 1 ? (int2)0 : pair_in_triangle(pair);
      add_block(SCFREE_ARGUMENTS, points + begin * WIDTH, count, panels);
    }
  }
}
