#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/range_set.hpp"

namespace scfree::detail {

/// A CPU slot's planes of one field, by their step within a pass and their layer. The plane that
/// was released last is used next, since it is still in the cache.
class PlaneStore {
 public:
  /// Of each of `steps`, at most `layers` adjacent ones are held at once. `lead_bytes` before a
  /// plane may be used too.
  PlaneStore(Index planes, Index plane_bytes, Index lead_bytes, int steps, Index layers)
      : stride_(round_up(lead_bytes + plane_bytes, line_bytes) | line_bytes),
        lead_bytes_(lead_bytes),
        lines_(planes * stride_ / line_bytes),
        mask_(static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(layers))) - 1),
        held_(steps * (mask_ + 1)) {}

  void release_all() {
    free_.clear();
    auto* first = reinterpret_cast<std::byte*>(lines_.data()) + lead_bytes_;
    for (Index offset = 0; offset < std::ssize(lines_) * line_bytes; offset += stride_)
      free_.push_back(first + offset);
  }

  std::byte* acquire(int step, Index layer) {
    std::byte* plane = held_[place(step, layer)] = free_.back();
    free_.pop_back();
    return plane;
  }
  std::byte* at(int step, Index layer) const { return held_[place(step, layer)]; }
  void release(int step, Index layer) { free_.push_back(at(step, layer)); }

 private:
  static constexpr Index line_bytes = 64;
  struct alignas(line_bytes) Line {
    std::byte bytes[line_bytes];
  };

  Index place(int step, Index layer) const { return step * (mask_ + 1) + (layer & mask_); }

  Index stride_;  // An odd number of lines, so that planes do not compete for the same cache sets.
  Index lead_bytes_;
  std::vector<Line> lines_;
  Index mask_;
  std::vector<std::byte*> held_;
  std::vector<std::byte*> free_;
};

}  // namespace scfree::detail
