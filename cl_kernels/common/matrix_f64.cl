// Rows of doubles times a small matrix, for block functions; docs/block-functions.md has their
// contract. A team multiplies a tile of rows. Each of its items has two of the rows, and of those
// every SCFREE_F64_SPREAD-th column, before and after.
#if SCFREE_F64

#define SCFREE_F64_LARGEST 32
#define SCFREE_F64_TEAM_SIZE (SCFREE_MMA_F64 ? 32 : 1)
#define SCFREE_F64_SPREAD (SCFREE_MMA_F64 ? 4 : 1)
#define SCFREE_F64_TILE_ROWS (2 * SCFREE_F64_TEAM_SIZE / SCFREE_F64_SPREAD)
#define SCFREE_F64_SHARE(columns) (((columns) + 7) / 8 * 8 / SCFREE_F64_SPREAD)

SCFREE_INLINE int2 scfree_f64_rows(void) {
  const int first = get_local_id(0) % SCFREE_F64_TEAM_SIZE / SCFREE_F64_SPREAD;
  return (int2)(first, first + SCFREE_F64_TILE_ROWS / 2);
}

SCFREE_INLINE int scfree_f64_column(int place) {
  return place * SCFREE_F64_SPREAD + (int)get_local_id(0) % SCFREE_F64_SPREAD;
}

#if SCFREE_MMA_F64

// The team holds the matrix in its registers: an item has one value of each block of 4 × 8.
typedef struct {
  double blocks[SCFREE_F64_LARGEST / 4][SCFREE_F64_LARGEST / 8];
  int rows;
  int columns;
} ScfreeF64Matrix;

SCFREE_INLINE void scfree_f64_load(ScfreeF64Matrix* matrix, const __global double* values,
                                   int pitch, int rows, int columns, const int most) {
  // The instruction gives an item two adjacent columns. This order makes them 4 apart.
  const int place = scfree_f64_rows().x;
  const int first_column = place / 2 + place % 2 * 4;
  matrix->rows = rows;
  matrix->columns = columns;
#pragma unroll
  for (int down = 0; down < (most + 3) / 4; ++down) {
#pragma unroll
    for (int across = 0; across < (most + 7) / 8; ++across) {
      const int row = scfree_f64_column(down);
      const int column = 8 * across + first_column;
      matrix->blocks[down][across] =
          row < rows && column < columns ? values[row * pitch + column] : 0;
    }
  }
}

SCFREE_INLINE void scfree_f64_mma(double2 left, double right, double2* near, double2* far) {
  double a = near->x, b = far->x, c = near->y, d = far->y;
  __asm__ volatile(
      "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
      "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(a), "+d"(b), "+d"(c), "+d"(d)
      : "d"(left.x), "d"(left.y), "d"(right));
  *near = (double2)(a, c);
  *far = (double2)(b, d);
}

SCFREE_INLINE void scfree_f64_multiply_add(const double2* left, const ScfreeF64Matrix* matrix,
                                           double2* sums, const int most) {
#pragma unroll
  for (int down = 0; down < (most + 3) / 4; ++down) {
#pragma unroll
    for (int across = 0; across < (most + 7) / 8; ++across) {
      if (4 * down >= matrix->rows || 8 * across >= matrix->columns) continue;
      scfree_f64_mma(left[down], matrix->blocks[down][across], sums + 2 * across,
                     sums + 2 * across + 1);
    }
  }
}

#else

// The portable twin: a team of one, which reads the matrix where it is.
typedef struct {
  const __global double* values;
  int pitch;
  int rows;
  int columns;
} ScfreeF64Matrix;

SCFREE_INLINE void scfree_f64_load(ScfreeF64Matrix* matrix, const __global double* values,
                                   int pitch, int rows, int columns, const int most) {
  matrix->values = values;
  matrix->pitch = pitch;
  matrix->rows = rows;
  matrix->columns = columns;
}

SCFREE_INLINE void scfree_f64_multiply_add(const double2* left, const ScfreeF64Matrix* matrix,
                                           double2* sums, const int most) {
#pragma unroll 1
  for (int row = 0; row < matrix->rows; ++row) {
    const __global double* values = matrix->values + row * matrix->pitch;
#pragma unroll
    for (int column = 0; column < most; ++column) {
      if (column < matrix->columns)
        sums[column] = fma(left[row], (double2)(values[column]), sums[column]);
    }
  }
}

#endif
#endif
