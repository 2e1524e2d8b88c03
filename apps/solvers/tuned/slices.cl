// Sums over rows, for which a group divides into JOBS that each own a tile of statistics, and the
// items of a job into SLICES that each take some of the rows. The host defines JOBS, and the kernel
// `key_of`. Its totals are named `moments`.

#define SLICES (SCFREE_GROUP_SIZE / JOBS)
#define OWN_JOB ((int)get_local_id(0) % JOBS)
#define OWN_SLICE ((int)get_local_id(0) / JOBS)  // SLICES for the items that are left over.

// Where a job's statistic belongs among the totals, or -1. `batch` says which jobs these are.
SCFREE_INLINE int key_of(int2 batch, int job, int statistic);

// The place of `pair` in a triangle that runs (0, 0), (0, 1), (1, 1), (0, 2) and so on.
SCFREE_INLINE int2 pair_in_triangle(int pair) {
  int column = (sqrt(8.0f * pair + 2) - 1) / 2;
  column -= column * (column + 1) / 2 > pair;
  return (int2)(pair - column * (column + 1) / 2, column);
}

// Adds up the slices' `sums`, in their order, and emits them. Every item calls it; sizes.hpp has
// the size of `shared`.
SCFREE_INLINE void emit_over_slices(SCFREE_PARAMETERS, __local real* shared, int2 batch,
                                    const real* sums, const int statistics) {
  const int at_once = 8;
  const int stride = SCFREE_GROUP_SIZE + 4;
  IN_TURN(round, CEIL_DIV(statistics, at_once)) {
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(i, statistics) {
      if (i / at_once == round) shared[i % at_once * stride + get_local_id(0)] = sums[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int n = get_local_id(0); n < JOBS * at_once; n += SCFREE_GROUP_SIZE) {
      const int job = n / at_once;
      const int statistic = round * at_once + n % at_once;
      real sum = 0;
      for (int slice = 0; slice < SLICES; ++slice)
        sum += shared[n % at_once * stride + slice * JOBS + job];
      const int key = select(statistic < statistics, key_of(batch, job, statistic), -1);
      emit_if(key >= 0 && sum != 0, moments, key, sum);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}
