#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdlib>
#include <memory>

#include "base/ranges.hpp"

namespace scfree::detail {

/// Memory that is worth passing on, since new pages take longer to fault in than to use.
class ScratchMemory {
 public:
  /// Null if it has none.
  std::byte* data() const { return memory_.get(); }
  Index size() const { return memory_ ? size_ : 0; }

  /// Makes it at least that large, or else empty. Its contents are lost.
  void reserve(Index bytes) {
    if (bytes <= size()) return;
    constexpr Index two_cache_lines = 128;
    constexpr Index huge_page = Index{2} << 20;
    const Index alignment = bytes < huge_page ? two_cache_lines : huge_page;
    size_ = round_up(bytes, alignment);
    memory_.reset();
    memory_.reset(static_cast<std::byte*>(std::aligned_alloc(alignment, size_)));
    if (memory_ && alignment == huge_page) madvise(data(), size_, MADV_HUGEPAGE);
  }

 private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };

  std::unique_ptr<std::byte, Free> memory_;
  Index size_ = 0;
};

}  // namespace scfree::detail
