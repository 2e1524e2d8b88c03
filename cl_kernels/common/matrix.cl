// Products of small matrices, for block functions; docs/block-functions.md has their contract. A
// team of 32 consecutive items takes the dot products of rows of 16 terms in local memory. For each
// left tile of 16 rows and right tile of 8, an item gets four of them.

#define SCFREE_TEAM_SIZE 32

// With the fifth vector, the rows that a team reads at once meet in no bank.
typedef struct {
  float4 vectors[5];
} ScfreeRow;

SCFREE_INLINE int scfree_left_row(void) { return get_local_id(0) % SCFREE_TEAM_SIZE / 4; }
SCFREE_INLINE int scfree_right_row(void) { return get_local_id(0) % 4 * 2; }

#if SCFREE_MMA

// Matrix instructions take halves. A row holds 16 with the terms' first 11 bits, then 16 with the
// next 11.
SCFREE_INLINE uint2 scfree_to_halves(float4 values) {
  uint first, second;
  __asm__("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(first) : "f"(values.y), "f"(values.x));
  __asm__("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(second) : "f"(values.w), "f"(values.z));
  return (uint2)(first, second);
}

SCFREE_INLINE void scfree_set_terms(__local ScfreeRow* row, int quarter, float4 terms) {
  const float4 high = as_float4(as_uint4(terms) & 0xffffe000u);
  ((__local uint2*)row)[quarter] = scfree_to_halves(high);
  ((__local uint2*)row)[4 + quarter] = scfree_to_halves(terms - high);
}

// Four blocks of 8 × 8 halves, of which each item names one row.
SCFREE_INLINE uint4 scfree_load_blocks(const __local float4* row) {
  uint x, y, z, w;
  __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                   : "r"((uint)(size_t)row)
                   : "memory");
  return (uint4)(x, y, z, w);
}

SCFREE_INLINE float4 scfree_mma(uint4 left, uint2 right, float4 sums) {
  float x = sums.x, y = sums.y, z = sums.z, w = sums.w;
  __asm__ volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(x), "+f"(y), "+f"(z), "+f"(w)
      : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.x), "r"(right.y));
  return (float4)(x, y, z, w);
}

SCFREE_INLINE void scfree_multiply_add(const __local ScfreeRow* left, const int left_tiles,
                                       const __local ScfreeRow* right, const int right_tiles,
                                       float4* sums) {
  const uint item = get_local_id(0) % SCFREE_TEAM_SIZE;
  uint4 high[4];
  uint4 low[4];
#pragma unroll
  for (int l = 0; l < left_tiles; ++l) {
    const __local float4* own = left[16 * l + item % 16].vectors + item / 16;
    high[l] = scfree_load_blocks(own);
    low[l] = scfree_load_blocks(own + 2);
  }
#pragma unroll
  for (int r = 0; r < right_tiles; ++r) {
    const uint4 both = scfree_load_blocks(right[8 * r + item % 8].vectors + item / 8);
#pragma unroll
    for (int l = 0; l < left_tiles; ++l) {
      float4* sum = &sums[r * left_tiles + l];
      *sum = scfree_mma(low[l], both.xy, *sum);
      *sum = scfree_mma(high[l], both.zw, *sum);
      *sum = scfree_mma(high[l], both.xy, *sum);
    }
  }
}

#else

// The portable twin: rows hold floats, and an item reads those that its own sums need.
SCFREE_INLINE void scfree_set_terms(__local ScfreeRow* row, int quarter, float4 terms) {
  row->vectors[quarter] = terms;
}

SCFREE_INLINE float scfree_add_dot(float4 a, float4 b, float sum) {
  return fma(a.w, b.w, fma(a.z, b.z, fma(a.y, b.y, fma(a.x, b.x, sum))));
}

SCFREE_INLINE void scfree_multiply_add(const __local ScfreeRow* left, const int left_tiles,
                                       const __local ScfreeRow* right, const int right_tiles,
                                       float4* sums) {
#pragma unroll 1
  for (int quarter = 0; quarter < 4; ++quarter) {
#pragma unroll
    for (int tile = 0; tile < left_tiles * right_tiles; ++tile) {
      const __local ScfreeRow* l = left + tile % left_tiles * 16 + scfree_left_row();
      const __local ScfreeRow* r = right + tile / left_tiles * 8 + scfree_right_row();
      sums[tile].x = scfree_add_dot(l[0].vectors[quarter], r[0].vectors[quarter], sums[tile].x);
      sums[tile].y = scfree_add_dot(l[0].vectors[quarter], r[1].vectors[quarter], sums[tile].y);
      sums[tile].z = scfree_add_dot(l[8].vectors[quarter], r[0].vectors[quarter], sums[tile].z);
      sums[tile].w = scfree_add_dot(l[8].vectors[quarter], r[1].vectors[quarter], sums[tile].w);
    }
  }
}

#endif
