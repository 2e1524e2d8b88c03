// Products of small matrices of floats, for block functions. A *team* of 32 consecutive items
// multiplies a left tile of 16 × 8 by a right tile of 8 × 8, both row by row in local memory. Each
// item gets four of the 16 × 8 sums: x and y in the row `scfree_tile_row()`, from the column
// `scfree_tile_column()` on, and z and w eight rows further down.
//
// A whole team makes each call. A left tile's start and stride are even. A product may be off by
// 2^-18 of itself, beyond the rounding of the sums.

#define SCFREE_TEAM_SIZE 32

SCFREE_INLINE int scfree_tile_row(void) { return get_local_id(0) % SCFREE_TEAM_SIZE / 4; }
SCFREE_INLINE int scfree_tile_column(void) { return get_local_id(0) % 4 * 2; }

#if SCFREE_TF32

// Matrix instructions read 11 bits of each factor, so a value is split into those and the rest.
typedef struct {
  uint4 high;
  uint4 low;
} ScfreeLeftTile;

typedef struct {
  uint2 high;
  uint2 low;
} ScfreeRightTile;

#define SCFREE_TF32_BITS 0xffffe000u

// The instruction gives an item the terms t and t + 4. Any order of terms will do, and with
// neighbours it loads two at once.
SCFREE_INLINE ScfreeLeftTile scfree_load_left(const __local float* tile, int stride) {
  const __local float* own = tile + scfree_tile_row() * stride + scfree_tile_column();
  const float2 upper = *(const __local float2*)own;
  const float2 lower = *(const __local float2*)(own + 8 * stride);
  const float4 values = (float4)(upper.x, lower.x, upper.y, lower.y);
  const uint4 high = as_uint4(values) & SCFREE_TF32_BITS;
  return (ScfreeLeftTile){high, as_uint4(values - as_float4(high))};
}

SCFREE_INLINE ScfreeRightTile scfree_load_right(const __local float* tile, int stride) {
  const __local float* own = tile + scfree_tile_column() * stride + scfree_tile_row();
  const float2 values = (float2)(own[0], own[stride]);
  const uint2 high = as_uint2(values) & SCFREE_TF32_BITS;
  return (ScfreeRightTile){high, as_uint2(values - as_float2(high))};
}

SCFREE_INLINE float4 scfree_mma_tf32(uint4 left, uint2 right, float4 sums) {
  float x = sums.x, y = sums.y, z = sums.z, w = sums.w;
  __asm__ volatile(
      "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(x), "+f"(y), "+f"(z), "+f"(w)
      : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.x), "r"(right.y));
  return (float4)(x, y, z, w);
}

SCFREE_INLINE float4 scfree_multiply_add(ScfreeLeftTile left, ScfreeRightTile right, float4 sums) {
  sums = scfree_mma_tf32(left.low, right.high, sums);
  sums = scfree_mma_tf32(left.high, right.low, sums);
  return scfree_mma_tf32(left.high, right.high, sums);
}

#else

// The portable twin: an item loads the two rows and the two columns that its own sums need.
typedef struct {
  float2 terms[8];
} ScfreeLeftTile, ScfreeRightTile;

SCFREE_INLINE ScfreeLeftTile scfree_load_left(const __local float* tile, int stride) {
  const __local float* own = tile + scfree_tile_row() * stride;
  ScfreeLeftTile left;
#pragma unroll
  for (int i = 0; i < 8; ++i) left.terms[i] = (float2)(own[i], own[8 * stride + i]);
  return left;
}

SCFREE_INLINE ScfreeRightTile scfree_load_right(const __local float* tile, int stride) {
  ScfreeRightTile right;
#pragma unroll
  for (int i = 0; i < 8; ++i) right.terms[i] = vload2(0, tile + i * stride + scfree_tile_column());
  return right;
}

SCFREE_INLINE float4 scfree_multiply_add(ScfreeLeftTile left, ScfreeRightTile right, float4 sums) {
#pragma unroll
  for (int i = 0; i < 8; ++i) sums = fma(left.terms[i].xxyy, right.terms[i].xyxy, sums);
  return sums;
}

#endif
