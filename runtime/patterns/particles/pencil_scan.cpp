#include "patterns/particles/pencil_scan.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include <cstdint>

#include <scfree/detail/mesh_rows.hpp>
#include <scfree/detail/vocabulary.hpp>

namespace scfree::detail {
namespace {

// Each appends to `found` the lanes of `rows` whose `squared` is below `limit`, with no branch.

template <class Ints, class Floats>
int* append_near(Baseline /*set*/, const Ints& rows, const Floats& squared, const Floats& limit,
                 int* found) {
  for (std::size_t lane = 0; lane < sizeof rows / sizeof(int); ++lane) {
    *found = rows[lane];
    found += squared[lane] < limit[lane] ? 1 : 0;
  }
  return found;
}

#if defined(__x86_64__)
/// For each mask of 8 bits, the places of its set bits, one in each byte.
constexpr auto set_bits = [] {
  std::array<std::uint64_t, 256> places{};
  for (unsigned mask = 0; mask < places.size(); ++mask) {
    for (unsigned bit = 8; bit-- > 0;) {
      if ((mask >> bit & 1) != 0) places[mask] = places[mask] << 8 | bit;
    }
  }
  return places;
}();

// NOLINTBEGIN(portability-simd-intrinsics): lanes have no such operation.
template <class Ints, class Floats>
[[gnu::target("avx2,fma")]] int* append_near(Avx2 /*set*/, const Ints& rows, const Floats& squared,
                                             const Floats& limit, int* found) {
  const int near = _mm256_movemask_ps(_mm256_cmp_ps(squared, limit, _CMP_LT_OQ));
  const __m256i places = _mm256_cvtepu8_epi32(_mm_loadu_si64(&set_bits[near]));
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(found),
                      _mm256_permutevar8x32_epi32(reinterpret_cast<__m256i>(rows), places));
  return found + __builtin_popcount(near);
}

template <class Ints, class Floats>
[[gnu::target("avx512f")]] int* append_near(Avx512 /*set*/, const Ints& rows, const Floats& squared,
                                            const Floats& limit, int* found) {
  const __mmask16 near = _mm512_cmp_ps_mask(squared, limit, _CMP_LT_OQ);
  _mm512_storeu_si512(found, _mm512_maskz_compress_epi32(near, reinterpret_cast<__m512i>(rows)));
  return found + __builtin_popcount(near);
}
// NOLINTEND(portability-simd-intrinsics)
#endif

template <class Set>
Index scan(const CellGrid& grid, const std::array<const float*, 3>& at, int own,
           std::span<const Range> runs, int* found) {
  using Floats = Lanes<float, OneRegister<Set>>;
  using Ints = Lanes<int, OneRegister<Set>>;
  static constexpr std::array counting{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  int* end = found;
  Set::run([&]() __attribute__((always_inline)) {
    const std::array<float, 3> box = grid.box;
    const std::array<const float*, 3> axes = at;
    const std::array<float, 3> centre{at[0][own], at[1][own], at[2][own]};
    const Floats limit = grid.squared_radius;
    Ints lanes;
    load_lanes(lanes, counting.data());
    int* next = found;
    for (const Range run : runs) {
      for (auto first = static_cast<int>(run.begin); first < run.end; first += Floats::part_lanes) {
        Floats squared = -0.0F;
        SCFREE_DETAIL_UNROLL
        for (std::size_t axis = 0; axis < 3; ++axis) {
          Floats apart;
          load_lanes(apart, axes[axis] + first);
          apart -= centre[axis];
          apart -= box[axis] * Vocabulary::rint(apart * (1 / box[axis]));
          squared += apart * apart;
        }
        const Ints rows = lanes + first;
        squared = choose<Comparison::less>(rows, Ints(run.end), squared, limit);
        squared = choose<Comparison::equal>(rows, Ints(own), limit, squared);
        next = append_near(Set{}, rows.parts[0], squared.parts[0], limit.parts[0], next);
      }
    }
    end = next;
  });
  return end - found;
}

}  // namespace

PencilScan pencil_scan(std::size_t register_bytes) {
  PencilScan chosen = nullptr;
  with_instruction_set(register_bytes, [&]<class Set>(Set /*set*/) { chosen = &scan<Set>; });
  return chosen;
}

}  // namespace scfree::detail
