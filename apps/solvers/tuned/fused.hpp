// For Highway's per-target code, which includes it once for each instruction set.
#if defined(SCFREE_TUNED_FUSED_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef SCFREE_TUNED_FUSED_HPP
#undef SCFREE_TUNED_FUSED_HPP
#else
#define SCFREE_TUNED_FUSED_HPP
#endif

#include <hwy/highway.h>

#include <array>
#include <cmath>

HWY_BEFORE_NAMESPACE();
namespace scfree::tuned::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// a b + c. An instruction set that cannot round that once does so, slowly, only if `exactly`.
template <class Vector>
HWY_INLINE Vector multiply_add(Vector a, Vector b, Vector c, [[maybe_unused]] bool exactly) {
#if !HWY_NATIVE_FMA
  if (exactly) {
    constexpr hn::DFromV<Vector> tag;
    std::array<std::array<hn::TFromV<Vector>, hn::MaxLanes(tag)>, 3> lanes;
    hn::StoreU(a, tag, lanes[0].data());
    hn::StoreU(b, tag, lanes[1].data());
    hn::StoreU(c, tag, lanes[2].data());
    for (std::size_t i = 0; i < lanes[0].size(); ++i)
      lanes[2][i] = std::fma(lanes[0][i], lanes[1][i], lanes[2][i]);
    return hn::LoadU(tag, lanes[2].data());
  }
#endif
  return hn::MulAdd(a, b, c);
}

}  // namespace scfree::tuned::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
