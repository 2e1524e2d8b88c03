#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

namespace scfree::detail {

/// xxHash of a sequence of texts and numbers. It is the same in every process and build.
class Hash {
 public:
  template <class... Parts>
  explicit Hash(const Parts&... parts) {
    add(parts...);
  }

  template <class... Parts>
  Hash& add(const Parts&... parts) {
    (add_part(parts), ...);
    return *this;
  }

  std::uint64_t value() const { return value_; }

 private:
  void add_part(std::span<const std::byte> bytes);
  void add_part(std::string_view text) { add_part(std::as_bytes(std::span(text))); }
  template <class T>
  requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  void add_part(T number) {
    static_assert(sizeof(T) <= sizeof(double), "a long double has padding");
    add_part(std::as_bytes(std::span(&number, 1)));
  }

  std::uint64_t value_ = 0;
};

}  // namespace scfree::detail
