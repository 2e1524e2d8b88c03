// Products of small matrices, for block functions. A *team* of 32 consecutive items takes the dot
// product of each of 16 left rows with each of 8 right rows, all of 16 terms and in local memory.
// Each item gets four of them: x and y of the left row `scfree_left_row()` with the right row
// `scfree_right_row()` and the next, and z and w of the left row eight further on.
//
// A whole team makes each call but `scfree_set_terms`. Terms are floats below 2^15 in magnitude.
// Each may be off by 2^-24, and each product by 2^-19 of itself, beyond the rounding of the sums.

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
typedef struct {
  uint4 high;
  uint4 low;
} ScfreeLeftTile;

typedef uint4 ScfreeRightTile;  // High in xy, low in zw.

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

SCFREE_INLINE ScfreeLeftTile scfree_load_left(const __local ScfreeRow* rows) {
  const uint item = get_local_id(0) % SCFREE_TEAM_SIZE;
  const __local float4* own = rows[item % 16].vectors + item / 16;
  return (ScfreeLeftTile){scfree_load_blocks(own), scfree_load_blocks(own + 2)};
}

SCFREE_INLINE ScfreeRightTile scfree_load_right(const __local ScfreeRow* rows) {
  const uint item = get_local_id(0) % SCFREE_TEAM_SIZE;
  return scfree_load_blocks(rows[item % 8].vectors + item / 8);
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

SCFREE_INLINE float4 scfree_multiply_add(ScfreeLeftTile left, ScfreeRightTile right, float4 sums) {
  sums = scfree_mma(left.low, right.xy, sums);
  sums = scfree_mma(left.high, right.zw, sums);
  return scfree_mma(left.high, right.xy, sums);
}

#else

// The portable twin: rows hold floats, and an item reads those that its own sums need.
typedef const __local ScfreeRow* ScfreeLeftTile;
typedef const __local ScfreeRow* ScfreeRightTile;

SCFREE_INLINE void scfree_set_terms(__local ScfreeRow* row, int quarter, float4 terms) {
  row->vectors[quarter] = terms;
}

SCFREE_INLINE ScfreeLeftTile scfree_load_left(const __local ScfreeRow* rows) {
  return rows + scfree_left_row();
}

SCFREE_INLINE ScfreeRightTile scfree_load_right(const __local ScfreeRow* rows) {
  return rows + scfree_right_row();
}

SCFREE_INLINE float scfree_add_dot(float4 a, float4 b, float sum) {
  return fma(a.w, b.w, fma(a.z, b.z, fma(a.y, b.y, fma(a.x, b.x, sum))));
}

SCFREE_INLINE float4 scfree_multiply_add(ScfreeLeftTile left, ScfreeRightTile right, float4 sums) {
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    sums.x = scfree_add_dot(left[0].vectors[i], right[0].vectors[i], sums.x);
    sums.y = scfree_add_dot(left[0].vectors[i], right[1].vectors[i], sums.y);
    sums.z = scfree_add_dot(left[8].vectors[i], right[0].vectors[i], sums.z);
    sums.w = scfree_add_dot(left[8].vectors[i], right[1].vectors[i], sums.w);
  }
  return sums;
}

#endif
