// A work-group's share of the pass in moments.hpp. Columns form panels of TILES tiles of TILE
// columns each. For each pair of panels the rows pass through local memory, DEPTH for each slice at
// a time, and a job multiplies one pair of tiles. STRIDE is that of the totals, and GRAIN
// that of reproducible mode.

#define WIDTH columns(points)
#define PANEL (TILES * TILE)
#define PANELS CEIL_DIV(WIDTH, PANEL)
#define SIDES (PANELS == 1 ? 1 : 2)

#define STEP_ROWS (SLICES * DEPTH)
#define STEP_VALUES (STEP_ROWS * PANEL)
// Each item brings one column of a panel, in every ROWS_AT_ONCE-th row.
#define ROWS_AT_ONCE (SCFREE_GROUP_SIZE / PANEL)
#define OWN_ROW ((int)get_local_id(0) / PANEL)
#define OWN_COLUMN ((int)get_local_id(0) % PANEL)
#define FETCHES CEIL_DIV(STEP_ROWS, ROWS_AT_ONCE)
// A slice's sums pass on to the totals after about 300 rows, or after a grain.
#define BLOCK_ROWS (SCFREE_REPRODUCIBLE ? GRAIN : 320 / DEPTH * STEP_ROWS)
// A job's products, and in reproducible mode the sums of its columns.
#define STATISTICS (TILE * TILE + SCFREE_REPRODUCIBLE * TILE)

SCFREE_INLINE int2 tiles_of(int job) {
  return PANELS == 1 ? pair_in_triangle(job) : (int2)(job / TILES, job % TILES);
}

// A tile's columns come in fours, far apart, so that neighbouring jobs read neighbouring banks.
SCFREE_INLINE int column_in_panel(int tile, int i) { return (i / 4 * TILES + tile) * 4 + i % 4; }

SCFREE_INLINE int key_of(int2 panels, int job, int statistic) {
  const int2 tiles = tiles_of(job);
  if (SCFREE_REPRODUCIBLE && statistic >= TILE * TILE) {
    const int column = panels.x * PANEL + column_in_panel(tiles.x, statistic - TILE * TILE);
    const bool wanted = panels.x == panels.y && tiles.x == tiles.y && column < WIDTH;
    return select(wanted, STRIDE * STRIDE + column, -1);
  }
  const int left = panels.x * PANEL + column_in_panel(tiles.x, statistic / TILE);
  const int right = panels.y * PANEL + column_in_panel(tiles.y, statistic % TILE);
  const bool mirrored =
      panels.x == panels.y && (tiles.x == tiles.y ? left > right : tiles.x > tiles.y);
  const bool wanted = !mirrored && max(left, right) < WIDTH;
  return select(wanted, min(left, right) * STRIDE + max(left, right), -1);
}

// The column that an item brings.
typedef struct {
  int index;
  real origin;
  real scale;
  real fetched[FETCHES];
} Column;

SCFREE_INLINE void choose_column(SCFREE_PARAMETERS, Column* column, int panel) {
  column->index = select(OWN_ROW < ROWS_AT_ONCE, panel * PANEL + OWN_COLUMN, WIDTH);
  const uint present = min((uint)column->index, columns(frame) - 1U);
  column->origin = at(frame, 0, present);
  column->scale = at(frame, 1, present);
}

// Starts to load a step's rows, of `count` that are left. The rest will be 0 in the frame.
SCFREE_INLINE void fetch(Column* column, const __global real* first_row, int count) {
  const __global real* own = first_row + OWN_ROW * WIDTH + column->index;
  const int end = select(column->index < WIDTH, min(count, STEP_ROWS) - OWN_ROW, 0);
  EACH(i, FETCHES) {
    column->fetched[i] = i * ROWS_AT_ONCE < end ? own[i * ROWS_AT_ONCE * WIDTH] : column->origin;
  }
}

// Returns the sum of what it stages.
SCFREE_INLINE real stage(const Column* column, __local real* staged) {
  real sum = 0;
  EACH(i, FETCHES) {
    const real framed = (column->fetched[i] - column->origin) * column->scale;
    const int row = OWN_ROW + i * ROWS_AT_ONCE;
    if (OWN_ROW < ROWS_AT_ONCE && row < STEP_ROWS) staged[row * PANEL + OWN_COLUMN] = framed;
    sum += framed;
  }
  return sum;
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
    }
  }
}

// The CPU can follow this order: a slice's rows in turn, and then the slices.
SCFREE_INLINE void add_columns(const __local real* staged, int2 tiles, real* sums) {
  if (tiles.x != tiles.y) return;
  EACH(depth, DEPTH) {
    real values[TILE];
    load_tile(staged + (depth * SLICES + min(OWN_SLICE, SLICES - 1)) * PANEL, tiles.x, values);
    EACH(i, TILE) sums[i] += values[i];
  }
}

// Each step's rows are fetched while the last step's are multiplied.
SCFREE_INLINE void add_block(SCFREE_PARAMETERS, const __global real* block, int count,
                             int2 panels) {
  __local real* staged = (__local real*)scratch;
  const int2 tiles = tiles_of(OWN_JOB);
  PRIVATE_ARRAY(real, sums, STATISTICS);
  EACH(i, STATISTICS) sums[i] = 0;
  real column_sum = 0;
  Column left;
  Column right;
  choose_column(SCFREE_ARGUMENTS, &left, panels.x);
  choose_column(SCFREE_ARGUMENTS, &right, panels.y);
  fetch(&left, block, count);
  if (SIDES == 2) fetch(&right, block, count);

  for (int rest = count; rest > 0; rest -= STEP_ROWS) {
    barrier(CLK_LOCAL_MEM_FENCE);
    column_sum += stage(&left, staged);
    if (SIDES == 2) stage(&right, staged + STEP_VALUES);
    barrier(CLK_LOCAL_MEM_FENCE);
    block += STEP_ROWS * WIDTH;
    fetch(&left, block, rest - STEP_ROWS);
    if (SIDES == 2) fetch(&right, block, rest - STEP_ROWS);
    multiply(staged, tiles, sums);
#if SCFREE_REPRODUCIBLE
    add_columns(staged, tiles, sums + TILE * TILE);
#endif
  }
  emit_if(!SCFREE_REPRODUCIBLE && panels.x == panels.y && column_sum != 0, moments,
          STRIDE * STRIDE + left.index, column_sum);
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
