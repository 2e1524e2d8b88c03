// A work-group's share of the pass in expect.hpp. First each item weighs one point. Then, for HELD
// components at a time, the points' responsibilities wait in local memory while each job sums one
// of a component's PAIRS of tiles of TILE columns. GRAIN is as in expect_cpu.hpp.

// A job's weight, the sums of its left columns, and its products.
#define PRODUCTS (!FULL ? TILE : TILES == 1 ? TILE * (TILE + 1) / 2 : TILE * TILE)
#define STATISTICS (1 + TILE + PRODUCTS)

// The columns that fill the last tile repeat the last one. Their factors are 0.
SCFREE_INLINE real difference(SCFREE_PARAMETERS, const __global real* point, int component,
                              int column) {
  const int present = min(column, WIDTH - 1);
  return point[present] - MODEL(component, present);
}

SCFREE_INLINE real log_density(SCFREE_PARAMETERS, const __global real* point, int component) {
  real square = 0;
  IN_TURN(tile, TILES) {
    real whitened[TILE];
    EACH(j, TILE) whitened[j] = 0;
    for (int earlier = FULL ? 0 : tile; earlier <= tile; ++earlier) {
      EACH(i, TILE) {
        const int row = earlier * TILE + i;
        const real term = difference(SCFREE_ARGUMENTS, point, component, row);
        EACH(j, TILE) {
          if (FULL ? TILES == 1 && i > j : i != j) continue;
          const real entry = MODEL(component, PADDED + FULL * row * PADDED + tile * TILE + j);
          whitened[j] = fma(term, entry, whitened[j]);
        }
      }
    }
    EACH(j, TILE) square = fma(whitened[j], whitened[j], square);
  }
  return fma((real)-0.5f, square, MODEL(component, PEAK_AT));
}

SCFREE_INLINE real exp_unless_negligible(real x) { return select(x > NEGLIGIBLE, exp(x), 0); }

typedef struct {
  real greatest;  // Of the log densities.
  real total;     // Of the densities, over the greatest.
  int label;
} Weighing;

// Leaves the first log densities in `held`.
SCFREE_INLINE Weighing weigh(SCFREE_PARAMETERS, const __global real* point, __local real* held) {
  Weighing weighing = {-INFINITY, 0, 0};
#pragma unroll(TILES == 1 ? 2 : 1)
  for (int component = 0; component < COMPONENTS; ++component) {
    const real density = log_density(SCFREE_ARGUMENTS, point, component);
    if (component < HELD) held[component * HELD_STRIDE] = density;
    const bool greater = density > weighing.greatest;
    const real ratio = exp_unless_negligible(-fabs(density - weighing.greatest));
    weighing.total = select(greater, fma(weighing.total, ratio, (real)1), weighing.total + ratio);
    weighing.label = select(greater, component, weighing.label);
    weighing.greatest = select(greater, density, weighing.greatest);
  }
  return weighing;
}

SCFREE_INLINE void hold_responsibilities(SCFREE_PARAMETERS, const __global real* point,
                                         Weighing weighing, int first, __local real* held) {
  const real scale = 1 / weighing.total;
  for (int i = 0; i < min(HELD, COMPONENTS - first); ++i) {
    real density = held[i * HELD_STRIDE];
    if (first > 0) density = log_density(SCFREE_ARGUMENTS, point, first + i);
    const real share = exp_unless_negligible(density - weighing.greatest) * scale;
    held[i * HELD_STRIDE] = select(hard, first + i == weighing.label, share);
  }
}

// A batch is the first held component, and the first of its jobs' numbers.
SCFREE_INLINE int held_index(int2 batch, int job) { return (batch.y + job) / PAIRS; }

SCFREE_INLINE int2 tiles_of(int2 batch, int job) {
  const int pair = (batch.y + job) % PAIRS;
  return FULL && TILES > 1 ? pair_in_triangle(pair) : (int2)pair;
}

SCFREE_INLINE int key_of(int2 batch, int job, int statistic) {
  const int component = batch.x + held_index(batch, job);
  if (held_index(batch, job) >= HELD || component >= COMPONENTS) return -1;
  const int totals = component * (SUMS_AT + WIDTH + 1);
  const int2 first = tiles_of(batch, job) * TILE;
  if (statistic == 0) return select(first.y == 0, totals + SUMS_AT + WIDTH, -1);
  if (statistic <= TILE) {
    const int column = first.x + statistic - 1;
    return select(first.x == first.y && column < WIDTH, totals + SUMS_AT + column, -1);
  }
  const int product = statistic - 1 - TILE;
  const int2 pair = first + (!FULL        ? (int2)product
                             : TILES == 1 ? pair_in_triangle(product)
                                          : (int2)(product / TILE, product % TILE));
  return select(pair.x <= pair.y && pair.y < WIDTH, totals + FULL * pair.x * WIDTH + pair.y, -1);
}

SCFREE_INLINE void add_to_sums(SCFREE_PARAMETERS, const __global real* block, int count, int2 batch,
                               real* sums) {
  const int index = min(held_index(batch, OWN_JOB), min(HELD, COMPONENTS - batch.x) - 1);
  const __local real* held = (__local real*)scratch + index * HELD_STRIDE;
  const int2 first = tiles_of(batch, OWN_JOB) * TILE;
#pragma unroll 2
  for (int p = OWN_SLICE; p < count; p += SLICES) {
    const __global real* point = block + p * WIDTH;
    real right[TILE];
    EACH(j, TILE) right[j] = difference(SCFREE_ARGUMENTS, point, batch.x + index, first.y + j);
    sums[0] += held[p];
    EACH(i, TILE) {
      const real left = held[p] * difference(SCFREE_ARGUMENTS, point, batch.x + index, first.x + i);
      sums[1 + i] += left;
      EACH(j, TILE) {
        if (FULL ? TILES == 1 && i > j : i != j) continue;
        const int product = !FULL ? i : TILES == 1 ? j * (j + 1) / 2 + i : i * TILE + j;
        sums[1 + TILE + product] = fma(left, right[j], sums[1 + TILE + product]);
      }
    }
  }
}

// The rows after which the jobs' sums pass on to the totals. If one batch is all, its sums can stay
// in registers until each slice has added as many rows as a group has items.
#define ONE_BATCH (COMPONENTS == HELD && HELD * PAIRS <= JOBS)
#define ROUND (SCFREE_REPRODUCIBLE ? GRAIN : SCFREE_GROUP_SIZE * (ONE_BATCH ? SLICES : 1))

SCFREE_INLINE void add_round(SCFREE_PARAMETERS, const __global real* round, int size) {
  const int item = get_local_id(0);
  __local real* held = (__local real*)scratch + item;
  __local real* shared = (__local real*)scratch + HELD * HELD_STRIDE;
  PRIVATE_ARRAY(real, sums, STATISTICS);
  EACH(i, STATISTICS) sums[i] = 0;
  for (int done = 0; done < size; done += SCFREE_GROUP_SIZE) {
    const int count = min(size - done, SCFREE_GROUP_SIZE);
    const __global real* block = round + (long)done * WIDTH;
    const __global real* point = block + min(item, count - 1) * WIDTH;
    const Weighing weighing = weigh(SCFREE_ARGUMENTS, point, held);
    emit_if(item < count, log_likelihood, 0, weighing.greatest + log(weighing.total));
    for (int first = 0; first < COMPONENTS; first += HELD) {
      hold_responsibilities(SCFREE_ARGUMENTS, point, weighing, first, held);
      barrier(CLK_LOCAL_MEM_FENCE);
      IN_TURN(number, CEIL_DIV(HELD * PAIRS, JOBS)) {
        const int2 batch = (int2)(first, number * JOBS);
        add_to_sums(SCFREE_ARGUMENTS, block, count, batch, sums);
#if ONE_BATCH
        barrier(CLK_LOCAL_MEM_FENCE);
#else
        emit_over_slices(SCFREE_ARGUMENTS, shared, batch, sums, STATISTICS);
        EACH(i, STATISTICS) sums[i] = 0;
#endif
      }
    }
  }
#if ONE_BATCH
  emit_over_slices(SCFREE_ARGUMENTS, shared, 0, sums, STATISTICS);
#endif
}

SCFREE_INLINE void expect(SCFREE_PARAMETERS) {
#if columns(labels) > 0
  __local real* held = (__local real*)scratch + get_local_id(0);
  for (long row = get_local_id(0); row < task_size; row += SCFREE_GROUP_SIZE)
    labels[row] = weigh(SCFREE_ARGUMENTS, points + row * WIDTH, held).label;
#else
#if ON_MATRIX_UNITS
  if (in_frame) {
    add_on_matrix_units(SCFREE_ARGUMENTS);
    return;
  }
#endif
  for (long begin = 0; begin < task_size; begin += ROUND)
    add_round(SCFREE_ARGUMENTS, points + begin * WIDTH, min(task_size - begin, ROUND));
#endif
}
