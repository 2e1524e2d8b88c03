#pragma once

#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace scfree::io {

/// Sixteen characters, which a scan tests at once. Each test gives a bit for each of them.
class Sixteen {
 public:
  static constexpr int size = 16;

  explicit Sixteen(const char* at) { std::memcpy(&bytes_, at, size); }

  /// To any of `characters`.
  template <class... Characters>
  unsigned equal_to(Characters... characters) const {
    return bits(((bytes_ == static_cast<signed char>(characters)) | ...));
  }
  unsigned digits() const { return bits((bytes_ >= '0') & (bytes_ <= '9')); }
  /// Blanks, control characters, and whatever is not ASCII.
  unsigned invisible() const { return bits((bytes_ <= ' ') | (bytes_ == 0x7f)); }

 private:
  using Bytes = signed char __attribute__((vector_size(size)));

  template <class Truths>
  static unsigned bits(Truths truths) {
#ifdef __SSE2__
    return _mm_movemask_epi8(reinterpret_cast<__m128i>(truths));
#else
    unsigned found = 0;
    for (int i = 0; i < size; ++i) found |= (truths[i] & 1U) << i;
    return found;
#endif
  }

  Bytes bytes_{};
};

/// How far a scan may read from where it starts.
inline constexpr int overread = 4 * Sixteen::size;

}  // namespace scfree::io
