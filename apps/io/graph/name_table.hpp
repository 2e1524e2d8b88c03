#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace scfree::io {

/// Numbers distinct names from 0, in the order they come. A graph's names are looked up at random,
/// and open addressing misses the cache half as often as `std::unordered_map`.
class NameTable {
 public:
  std::optional<std::uint32_t> find(std::string_view name) const;
  /// `name` must be new, and there must be fewer than 2^32 - 1.
  std::uint32_t add(std::string name);

  std::size_t size() const { return names_.size(); }
  std::vector<std::string> release() && { return std::move(names_); }

 private:
  static constexpr std::uint32_t vacant = -1;
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t number = vacant;
  };

  void place(Slot slot);

  std::vector<std::string> names_;
  std::vector<Slot> slots_ = std::vector<Slot>(16);  ///< A power of 2, at most half taken.
};

}  // namespace scfree::io
