// The pass of expect.hpp as two matrix products, whose rows are up to 16 components. Points have up
// to 8 columns, and are taken in the frame of frame.hpp. The first product whitens them, for every
// component at once. The second weighs their 45 monomials of degree up to 2 by the
// responsibilities. It is in doubles, so that moving its sums to each mean loses nothing.
#if ON_MATRIX_UNITS

#define WARPS (SCFREE_GROUP_SIZE / 32)
#define BLOCKS 4  // Of 8 points, that a warp whitens at once.

// For s up to 4, the monomial (s, i) is the column i times the column s further round. Half of
// those at s = 4 would repeat the others, and are 1 instead. (5, i) is the column i.
#define MONOMIAL_SETS 6
#define ONE_AT (4 * 8 + 4)
#define COLUMNS_AT (5 * 8)

// A cost is a log density's negative, in bits.
#define COST_SCALE 0.84932180f  // √(log₂ e / 2)

typedef struct {
  uint4 factors[8][32];  // For a whitened column, what each item gives to the product.
  float4 shifts[8][8];   // And what each quad's sums start from.
  double sums[16][MONOMIAL_SETS * 8];
} Shared;

_Static_assert(sizeof(Shared) <= SCFREE_SCRATCH_BYTES, "frame.hpp has the size");
_Static_assert(WARPS == 8, "each warp prepares one whitened column");

// Columns that the points lack are 0 in the frame.
#define FRAME(row, column) at(frame, row, min((uint)(column), columns(frame) - 1U))

SCFREE_INLINE float framed(SCFREE_PARAMETERS, const __global float* point, int column) {
  return fma(point[min(column, WIDTH - 1)], FRAME(0, column), FRAME(1, column));
}

SCFREE_INLINE double framed_mean(SCFREE_PARAMETERS, int component, int column) {
  return fma((double)MODEL(component, column), (double)FRAME(0, column), (double)FRAME(1, column));
}

SCFREE_INLINE float framed_factor(SCFREE_PARAMETERS, int component, int row, int column) {
  if (component >= COMPONENTS || row > column || column >= WIDTH) return 0;
  return MODEL(component, PADDED + row * PADDED + column) * FRAME(2, row) * COST_SCALE;
}

SCFREE_INLINE float min_cost(SCFREE_PARAMETERS, int component) {
  return component < COMPONENTS ? -M_LOG2E_F * MODEL(component, PEAK_AT) : INFINITY;
}

SCFREE_INLINE void prepare_whitening(SCFREE_PARAMETERS, __local Shared* shared) {
  uint2 parts[2];
  float shifts[2];
  EACH(row, 2) {
    const int component = QUAD + 8 * row;
    parts[row] =
        split((float2)(framed_factor(SCFREE_ARGUMENTS, component, 2 * QUAD_LANE, WARP),
                       framed_factor(SCFREE_ARGUMENTS, component, 2 * QUAD_LANE + 1, WARP)));
    double shift = 0;
    EACH(i, WIDTH) {
      shift -= framed_factor(SCFREE_ARGUMENTS, component, i, WARP) *
               framed_mean(SCFREE_ARGUMENTS, min(component, COMPONENTS - 1), i);
    }
    shifts[row] = shift;
  }
  shared->factors[WARP][LANE] = (uint4)(parts[0].x, parts[1].x, parts[0].y, parts[1].y);
  if (QUAD_LANE == 0)
    shared->shifts[WARP][QUAD] = (float4)(shifts[0], shifts[0], shifts[1], shifts[1]);
}

SCFREE_INLINE void find_costs(SCFREE_PARAMETERS, const __local Shared* shared,
                              const __global float* step, int count, float4* costs) {
  uint2 terms[BLOCKS];
  EACH(b, BLOCKS) {
    const __global float* point = step + min(8 * b + QUAD, count - 1) * WIDTH;
    terms[b] = split((float2)(framed(SCFREE_ARGUMENTS, point, 2 * QUAD_LANE),
                              framed(SCFREE_ARGUMENTS, point, 2 * QUAD_LANE + 1)));
    costs[b].lo = min_cost(SCFREE_ARGUMENTS, QUAD);
    costs[b].hi = min_cost(SCFREE_ARGUMENTS, QUAD + 8);
  }
  EACH(j, WIDTH) {
    const uint4 factors = shared->factors[j][LANE];
    const float4 shifts = shared->shifts[j][QUAD];
    EACH(b, BLOCKS) {
      const float4 whitened = add_split_products(factors, terms[b], shifts);
      costs[b] = fma(whitened, whitened, costs[b]);
    }
  }
}

// An item has two components' values, as a product has them, for two points of each block.
typedef struct {
  float4 densities[BLOCKS];  // Over the greatest.
  float2 least[BLOCKS];      // Of all the costs.
  float2 total[BLOCKS];      // Of all the densities.
} BlockWeights;

SCFREE_INLINE float2 floats_from_quad(float2 values, int quads) {
  return (float2)(from_quad(values.x, quads), from_quad(values.y, quads));
}

// The blocks take each stage together, so that their waits overlap.
SCFREE_INLINE BlockWeights weigh_costs(const float4* costs) {
  BlockWeights found;
  EACH(b, BLOCKS) found.least[b] = fmin(costs[b].lo, costs[b].hi);
  EACH(i, 3) {
    EACH(b, BLOCKS) found.least[b] = fmin(found.least[b], floats_from_quad(found.least[b], 4 >> i));
  }
  EACH(b, BLOCKS) {
    const float4 bits = found.least[b].xyxy - costs[b];
    found.densities[b] =
        (float4)(quick_exp2(bits.x), quick_exp2(bits.y), quick_exp2(bits.z), quick_exp2(bits.w));
    found.total[b] = found.densities[b].lo + found.densities[b].hi;
  }
  EACH(i, 3) {
    EACH(b, BLOCKS) found.total[b] += floats_from_quad(found.total[b], 4 >> i);
  }
  return found;
}

SCFREE_INLINE double2 doubles_from_quad(double2 values, int quads) {
  const float4 words = as_float4(values);
  return as_double2((float4)(floats_from_quad(words.lo, quads), floats_from_quad(words.hi, quads)));
}

// `own` is the column QUAD of the item's two points.
SCFREE_INLINE void add_monomials(double4 shares, double2 own, double4* sums) {
  double2 monomials[MONOMIAL_SETS];
  EACH(s, 5) monomials[s] = own * (s == 0 ? own : doubles_from_quad(own, s));
  if (QUAD >= 4) monomials[4] = 1;
  monomials[5] = own;
  EACH(s, MONOMIAL_SETS) sums[s] = add_products(shares, monomials[s], sums[s]);
}

// Adds `count` points, up to 8 BLOCKS. Returns the item's part of their log-likelihood, in bits.
SCFREE_INLINE float add_step(SCFREE_PARAMETERS, const __local Shared* shared,
                             const __global float* step, int count, double4* sums) {
  float4 costs[BLOCKS];
  find_costs(SCFREE_ARGUMENTS, shared, step, count, costs);
  const BlockWeights weighing = weigh_costs(costs);
  // Eight quads know the same of each point, so they take a logarithm each.
  float least = 0;
  float total = 1;
  EACH(b, BLOCKS) {
    float scales[2];
    double own[2];
    EACH(p, 2) {
      const int row = 8 * b + 2 * QUAD_LANE + p;
      const float its_total = p == 0 ? weighing.total[b].x : weighing.total[b].y;
      scales[p] = row < count ? quick_reciprocal(its_total) : 0;
      own[p] = framed(SCFREE_ARGUMENTS, step + min(row, count - 1) * WIDTH, QUAD);
      const bool kept = QUAD == 2 * b + p && row < count;
      least = select(kept, p == 0 ? weighing.least[b].x : weighing.least[b].y, least);
      total = select(kept, its_total, total);
    }
    const float4 shares =
        weighing.densities[b] * (float4)(scales[0], scales[1], scales[0], scales[1]);
    add_monomials(convert_double4(shares), (double2)(own[0], own[1]), sums);
  }
  return native_log2(total) - least;
}

SCFREE_INLINE void add_up_warps(__local Shared* shared, const double4* sums) {
  IN_TURN(warp, WARPS) {
    if (warp == WARP) {
      EACH(s, MONOMIAL_SETS) {
        __local double2* first = (__local double2*)&shared->sums[QUAD][8 * s] + QUAD_LANE;
        __local double2* second = (__local double2*)&shared->sums[QUAD + 8][8 * s] + QUAD_LANE;
        *first = warp == 0 ? sums[s].lo : *first + sums[s].lo;
        *second = warp == 0 ? sums[s].hi : *second + sums[s].hi;
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// Σ r dᵢ, in the frame.
SCFREE_INLINE double sum_about_mean(SCFREE_PARAMETERS, const __local double* sums, int component,
                                    int i) {
  return sums[COLUMNS_AT + i] - framed_mean(SCFREE_ARGUMENTS, component, i) * sums[ONE_AT];
}

// One of a component's totals, as shape.hpp lists them.
SCFREE_INLINE float total_of(SCFREE_PARAMETERS, const __local double* sums, int component,
                             int place) {
  const int i = place / WIDTH;
  const int j = place % WIDTH;
  if (i > WIDTH) return sums[ONE_AT];
  const double sum = sum_about_mean(SCFREE_ARGUMENTS, sums, component, j);
  if (i == WIDTH) return sum * FRAME(2, j);
  if (i > j) return 0;
  const double product = sums[j - i <= 4 ? 8 * (j - i) + i : 8 * (8 + i - j) + j];
  const double centred = product - framed_mean(SCFREE_ARGUMENTS, component, i) * sum -
                         framed_mean(SCFREE_ARGUMENTS, component, j) * sums[COLUMNS_AT + i];
  return centred * FRAME(2, i) * FRAME(2, j);
}

SCFREE_INLINE void add_on_matrix_units(SCFREE_PARAMETERS) {
  __local Shared* shared = scratch;
  prepare_whitening(SCFREE_ARGUMENTS, shared);
  barrier(CLK_LOCAL_MEM_FENCE);

  double4 sums[MONOMIAL_SETS];
  EACH(s, MONOMIAL_SETS) sums[s] = 0;
  double bits = 0;
  for (long begin = WARP * 8 * BLOCKS; begin < task_size; begin += WARPS * 8 * BLOCKS) {
    bits += add_step(SCFREE_ARGUMENTS, shared, points + begin * WIDTH,
                     min(task_size - begin, 8 * BLOCKS), sums);
  }
  emit(log_likelihood, 0, bits * M_LN2);

  add_up_warps(shared, sums);
  const int totals = SUMS_AT + WIDTH + 1;
  for (int key = get_local_id(0); key < COMPONENTS * totals; key += SCFREE_GROUP_SIZE) {
    const int component = key / totals;
    const float total =
        total_of(SCFREE_ARGUMENTS, shared->sums[component], component, key % totals);
    emit_if(total != 0, moments, key, total);
  }
}

#endif
