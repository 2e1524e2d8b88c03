// Moving rows of cells between a grid and a CPU slot's cache.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

#include <scfree/range.hpp>

namespace scfree::detail {

/// Copies a few values of 4 or 8 bytes, for which calling `memcpy` would take longer. With a
/// `from_step` of 0 it repeats one.
inline void copy_values(std::byte* to, const std::byte* from, Index count, Index value_bytes,
                        Index from_step) {
  for (Index i = 0; i < count; ++i, to += value_bytes, from += from_step)
    value_bytes == 4 ? std::memcpy(to, from, 4) : std::memcpy(to, from, 8);
}

/// Copies without first reading the cache lines that it overwrites whole, or keeping them.
/// `finish_bypass` must follow before another thread reads them.
inline void copy_past_cache(std::byte* to, const std::byte* from, Index bytes) {
  Index done = 0;
#if defined(__x86_64__)
  constexpr Index line_bytes = 64;
  done = std::min(bytes, static_cast<Index>(-reinterpret_cast<std::uintptr_t>(to) % line_bytes));
  std::memcpy(to, from, done);
  for (const Index end = done + (bytes - done) / line_bytes * line_bytes; done < end;
       done += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
  }
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

inline void finish_bypass() {
#if defined(__x86_64__)
  _mm_sfence();
#endif
}

}  // namespace scfree::detail
