// A work-group runs one transform; term.hpp has the layouts. It makes the result a chunk of
// slices across the first axis at a time: all of them, where local memory holds that. For each term
// the chunk's product passes through one matrix after another, in place, and the last adds it to
// the chunk's sum. The host defines DIMENSIONS, EDGE, MOST_RANK, RANKS_ARE_OPTIONAL, and the
// strides ROW and SLICE.

#define FITTING_SLICES (SCFREE_SCRATCH_BYTES / (16 * SLICE))
#if FITTING_SLICES > 0
#define SPACE __local
#define FENCE CLK_LOCAL_MEM_FENCE
#define CHUNKS ((EDGE + FITTING_SLICES - 1) / FITTING_SLICES)
#else
#define SPACE __global
#define FENCE CLK_GLOBAL_MEM_FENCE
#define CHUNKS EDGE
#endif
#define CHUNK ((EDGE + CHUNKS - 1) / CHUNKS)
#define LAST_AXIS (DIMENSIONS - 1)
#define IGNORES_RANKS (RANKS_ARE_OPTIONAL && SCFREE_F64_TEAM_SIZE > 1 && EDGE <= SCFREE_F64_LARGEST)

// Private arrays stay in registers only if every loop over them unrolls.
#define UNROLLED(index, count) _Pragma("unroll") for (int index = 0; index < (count); ++index)

// One multiplication along one axis.
typedef struct {
  int axis;
  const __global double* matrix;
  int pitch;
  int columns;    // The axis's extent afterwards.
  bool is_first;  // It reads the tensor, and not the product.
  bool is_last;   // It adds to the sum.
} Step;

typedef struct {
  const __global double* tensor;
  SPACE double* product;
  SPACE double* sum;
  double weight;
  // Of the product, a byte for each axis. An array would put the struct on the stack.
  uint extents;
} Work;

#define WHOLE_EXTENTS (0x01010101u * EDGE)
#define CORNER_EXTENTS (0x01010101u * ((EDGE + 1) / 2))

SCFREE_INLINE int byte_of(uint bytes, int axis) { return bytes >> 8 * axis & 255; }

SCFREE_INLINE int stride_of(int axis, bool in_tensor) {
  const int row = in_tensor ? EDGE : ROW;
  if (axis == LAST_AXIS) return 1;
  if (axis == LAST_AXIS - 1) return row;
  if (axis == LAST_AXIS - 2 && DIMENSIONS == 4) return row * EDGE;
  return in_tensor ? (DIMENSIONS == 3 ? EDGE * EDGE : EDGE * EDGE * EDGE) : SLICE;
}

SCFREE_INLINE int corner_start(int corner) {
  const int upper = max(corner - 1, 0);
  int start = 0;
  UNROLLED(axis, DIMENSIONS) start += (upper >> (LAST_AXIS - axis) & 1) * stride_of(axis, true);
  return start * (EDGE / 2);
}

// The lines of values along `axis` are its fibres.
SCFREE_INLINE int count_fibres(const Work* work, int axis) {
  int count = 1;
  UNROLLED(other, DIMENSIONS) count *= other == axis ? 1 : byte_of(work->extents, other);
  return count;
}

// A product with this stands for a division by an extent, which would take as long as a tile.
SCFREE_INLINE uint reciprocal_of(int extent) { return (1u << 31) / extent + 1; }

// Where a fibre begins in the tensor, and in the product.
SCFREE_INLINE int2 fibre_start(const Work* work, int axis, uint fibre) {
  int2 start = (int2)(0, 0);
  UNROLLED(back, DIMENSIONS) {
    const int other = LAST_AXIS - back;
    if (other == axis) continue;
    const bool is_slowest = other == (axis == 0 ? 1 : 0);
    const int extent = byte_of(work->extents, other);
    const uint rest = is_slowest ? 0 : mul_hi(2 * fibre, reciprocal_of(extent));
    const int index = fibre - rest * extent;
    start += index * (int2)(stride_of(other, true), stride_of(other, false));
    fibre = rest;
  }
  return start;
}

SCFREE_INLINE double read_value(const Work* work, const Step step, int2 start, int index) {
  return step.is_first ? work->tensor[start.x + index * stride_of(step.axis, true)]
                       : work->product[start.y + index * stride_of(step.axis, false)];
}

SCFREE_INLINE void write_value(const Work* work, const Step step, int2 start, int index,
                               double value) {
  const int offset = start.y + index * stride_of(step.axis, false);
  if (step.is_last) {
    work->sum[offset] = fma(work->weight, value, work->sum[offset]);
  } else {
    work->product[offset] = value;
  }
}

#if EDGE <= SCFREE_F64_LARGEST

#define SHARE SCFREE_F64_SHARE(EDGE)

// A team takes a tile of fibres at a time.
SCFREE_INLINE void multiply_tiles(const Work* work, const Step step, int rows,
                                  const ScfreeF64Matrix* matrix) {
  const int fibres = count_fibres(work, step.axis);
  const int teams = SCFREE_GROUP_SIZE / SCFREE_F64_TEAM_SIZE;
  const int team = get_local_id(0) / SCFREE_F64_TEAM_SIZE;
  for (int tile = team; tile * SCFREE_F64_TILE_ROWS < fibres; tile += teams) {
    const int2 own = tile * SCFREE_F64_TILE_ROWS + scfree_f64_rows();
    const int2 upper = fibre_start(work, step.axis, min(own.x, fibres - 1));
    const int2 lower = fibre_start(work, step.axis, min(own.y, fibres - 1));
    double2 left[SHARE];
    double2 sums[SHARE];
    UNROLLED(place, SHARE) {
      const int index = scfree_f64_column(place);
      left[place] = sums[place] = (double2)(0, 0);
      if (place * SCFREE_F64_SPREAD >= EDGE || index >= rows) continue;
      left[place].x = read_value(work, step, upper, index);
      left[place].y = read_value(work, step, lower, index);
    }
    scfree_f64_multiply_add(left, matrix, sums, EDGE);
    UNROLLED(place, SHARE) {
      const int index = scfree_f64_column(place);
      if (place * SCFREE_F64_SPREAD >= EDGE || index >= step.columns) continue;
      if (own.x < fibres) write_value(work, step, upper, index, sums[place].x);
      if (own.y < fibres) write_value(work, step, lower, index, sums[place].y);
    }
  }
}

SCFREE_INLINE void multiply(const Work* work, const Step step) {
  const int rows = byte_of(work->extents, step.axis);
  ScfreeF64Matrix matrix;
  scfree_f64_load(&matrix, step.matrix, step.pitch, rows, step.columns, EDGE);
  // The matrix arrives while the others end the step before.
  barrier(FENCE);
#if SCFREE_F64_TEAM_SIZE > 1
  // Beside matrix instructions, addresses cost enough to be worth a copy with constant strides.
  UNROLLED(axis, DIMENSIONS) {
    Step along = step;
    along.axis = axis;
    if (axis == step.axis) multiply_tiles(work, along, rows, &matrix);
  }
#else
  multiply_tiles(work, step, rows, &matrix);
#endif
}

#else

// An item takes a fibre at a time.
SCFREE_INLINE void multiply(const Work* work, const Step step) {
  const int rows = byte_of(work->extents, step.axis);
  const int fibres = count_fibres(work, step.axis);
  barrier(FENCE);
  for (int fibre = get_local_id(0); fibre < fibres; fibre += SCFREE_GROUP_SIZE) {
    const int2 start = fibre_start(work, step.axis, fibre);
    double left[EDGE];
    for (int row = 0; row < rows; ++row) left[row] = read_value(work, step, start, row);
    for (int column = 0; column < step.columns; ++column) {
      double sum = 0;
      for (int row = 0; row < rows; ++row)
        sum = fma(left[row], step.matrix[row * step.pitch + column], sum);
      write_value(work, step, start, column, sum);
    }
  }
}

#endif

SCFREE_INLINE void take_step(Work* work, const Step step) {
  multiply(work, step);
  work->extents = (work->extents & ~(255u << 8 * step.axis)) | (uint)step.columns << 8 * step.axis;
}

// The slices of the result that are being made.
typedef struct {
  int first;
  int count;
} Chunk;

// The row of `table` that `factors` names for `axis`.
SCFREE_INLINE const __global double* factor_of(const __global double* table, int4 factors,
                                               int axis) {
  const int row = axis == 0 ? factors.x : axis == 1 ? factors.y : axis == 2 ? factors.z : factors.w;
  return table + (long)row * (EDGE * (EDGE + 2 * MOST_RANK));
}

// Where the extents are constants, so are all of its sizes.
SCFREE_INLINE void add_whole_term(Work* work, const __global double* table, int4 factors,
                                  Chunk chunk) {
  UNROLLED(axis, DIMENSIONS) {
    const Step step = {axis,      factor_of(table, factors, axis) + (axis == 0 ? chunk.first : 0),
                       EDGE,      axis == 0 ? chunk.count : EDGE,
                       axis == 0, axis == LAST_AXIS};
    take_step(work, step);
  }
}

// The reduced axes shrink by U; the others are multiplied while the product is small; and then the
// reduced axes grow again by V. Of the first axis's rank, this takes the part from `first_rank`.
SCFREE_INLINE void add_reduced_term(Work* work, const __global double* table, int4 factors,
                                    uint ranks, Chunk chunk, int first_rank) {
  enum { shrinking, multiplying, growing };
  // A bit for each step, in their order.
  uint steps = 0;
  UNROLLED(axis, DIMENSIONS) {
    const bool is_reduced = byte_of(ranks, axis) != 0;
    // Only a chunk's worth of the first axis fits.
    const bool is_early = is_reduced || (axis == 0 && CHUNKS > 1);
    steps |= 1u << (4 * (is_early ? shrinking : multiplying) + axis);
    steps |= (is_reduced ? 1u : 0u) << (4 * growing + axis);
  }
  for (bool is_first = true; steps != 0; is_first = false) {
    const int bit = 31 - clz(steps & -steps);
    steps &= steps - 1;
    const int axis = bit % 4;
    const int rank = byte_of(ranks, axis);
    const int skipped_ranks = axis == 0 ? first_rank : 0;
    Step step = {axis,     factor_of(table, factors, axis),
                 EDGE,     axis == 0 ? chunk.count : EDGE,
                 is_first, steps == 0};
    if (rank > 0 && bit / 4 == shrinking) {
      step.matrix += EDGE * EDGE + skipped_ranks;
      step.pitch = MOST_RANK;
      step.columns = axis == 0 ? min(rank - first_rank, CHUNK) : rank;
    } else {
      step.matrix += axis == 0 ? chunk.first : 0;
      step.matrix += rank > 0 ? EDGE * (EDGE + MOST_RANK + skipped_ranks) : 0;
    }
    take_step(work, step);
  }
}

SCFREE_INLINE void store_chunk(Work* work, Chunk chunk, __global double* result) {
  work->extents = WHOLE_EXTENTS;
  const int values = stride_of(0, true);
  for (int i = get_local_id(0); i < chunk.count * values; i += SCFREE_GROUP_SIZE) {
    const int offset = i / values * SLICE + fibre_start(work, 0, i % values).y;
    result[(long)chunk.first * values + i] = work->sum[offset];
  }
}

SCFREE_INLINE void transform(SCFREE_PARAMETERS) {
  Work work;
#if FITTING_SLICES > 0
  work.product = (__local double*)scratch;
#else
  work.product = workspace;
#endif
  work.sum = work.product + CHUNK * SLICE;

  for (int number = 0; number < CHUNKS; ++number) {
    const Chunk chunk = {number * CHUNK,
                         EDGE % CHUNK == 0 ? CHUNK : min(CHUNK, EDGE - number * CHUNK)};
    for (int i = get_local_id(0); i < CHUNK * SLICE; i += SCFREE_GROUP_SIZE) work.sum[i] = 0;
    for (int i = 0; i < columns(terms) && terms[i].weight != 0; ++i) {
      const __global Term* term = terms + i;
      const int4 named = vload4(0, term->factors);
      const uint ranks = *(const __global uint*)term->ranks & (0xffffffffu >> 8 * (4 - DIMENSIONS));
      work.tensor = tensors + (long)term->tensor * columns(tensors) + corner_start(term->corner);
      work.weight = term->weight;
      if (ranks != 0 && !IGNORES_RANKS) {
        for (int first_rank = 0; first_rank < max(ranks & 255, 1); first_rank += CHUNK) {
          work.extents = term->corner != 0 ? CORNER_EXTENTS : WHOLE_EXTENTS;
          add_reduced_term(&work, factors, named, ranks, chunk, first_rank);
        }
      } else if (term->corner != 0) {
        // Each of the two calls gets its extents as constants.
        work.extents = CORNER_EXTENTS;
        add_whole_term(&work, factors, named, chunk);
      } else {
        work.extents = WHOLE_EXTENTS;
        add_whole_term(&work, factors, named, chunk);
      }
    }
    barrier(FENCE);
    store_chunk(&work, chunk, result);
    barrier(FENCE);
  }
}
