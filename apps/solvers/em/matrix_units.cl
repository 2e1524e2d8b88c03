// What on_matrix_units.cl needs of NVIDIA's instructions. A warp has 8 quads of 4 items. Of a
// product with 16 rows and 8 columns, an item gets the rows QUAD and QUAD + 8 in the columns 2
// QUAD_LANE and 2 QUAD_LANE + 1, row by row.
#if ON_MATRIX_UNITS

#define WARP ((int)get_local_id(0) / 32)
#define LANE ((int)get_local_id(0) % 32)
#define QUAD (LANE / 4)
#define QUAD_LANE (LANE % 4)

// Two floats as halves: x has their first 11 bits, and y the next 11.
SCFREE_INLINE uint2 split(float2 values) {
  const float2 high = as_float2(as_uint2(values) & 0xffffe000u);
  const float2 low = values - high;
  uint x, y;
  __asm__("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(x) : "f"(high.y), "f"(high.x));
  __asm__("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(y) : "f"(low.y), "f"(low.x));
  return (uint2)(x, y);
}

// Products of 8 terms that `split` made, of which an item gives the terms 2 QUAD_LANE and 2
// QUAD_LANE + 1: those of its two rows, the high parts first, and those of the column QUAD.
SCFREE_INLINE float4 add_split_products(uint4 left, uint2 right, float4 sums) {
  float x, y, z, w;
  __asm__ volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %8}, {%10, %11, %12, %13};"
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5}, {%9}, {%0, %1, %2, %3};"
      : "=&f"(x), "=&f"(y), "=&f"(z), "=&f"(w)
      : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.x), "r"(right.y), "f"(sums.x),
        "f"(sums.y), "f"(sums.z), "f"(sums.w));
  return (float4)(x, y, z, w);
}

// The same for doubles. `left` is laid out as a product is.
SCFREE_INLINE double4 add_products(double4 left, double2 right, double4 sums) {
  double x = sums.x, y = sums.y, z = sums.z, w = sums.w;
  __asm__ volatile(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+d"(x), "+d"(y), "+d"(z), "+d"(w)
      : "d"(left.x), "d"(left.z), "d"(left.y), "d"(left.w), "d"(right.x), "d"(right.y));
  return (double4)(x, y, z, w);
}

// The value of the item in the same place of its quad, `quads` further round the warp.
SCFREE_INLINE float from_quad(float value, int quads) {
  __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, 0xffffffff;"
                   : "+f"(value)
                   : "r"(LANE + 4 * quads));
  return value;
}

SCFREE_INLINE float quick_exp2(float x) {
  __asm__("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

SCFREE_INLINE float quick_reciprocal(float x) {
  __asm__("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

#endif
