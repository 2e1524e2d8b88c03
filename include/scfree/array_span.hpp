#pragma once

#include <cstddef>
#include <ranges>
#include <span>
#include <type_traits>

#include <scfree/detail/untyped_array.hpp>

namespace scfree {

/// What `Array::read` and `Array::write` return: a span that stays right across loops, since it
/// fetches the rows again, or marks them as changed again, when it is next used or copied. A
/// pointer, an iterator or a plain `std::span` that is taken from it is valid until the array's
/// next loop.
template <class T>
class ArraySpan : public std::span<T> {
  using Span = std::span<T>;

 public:
  ArraySpan() = default;
  ArraySpan(const detail::HostAccess& access, std::size_t count)
      : Span(static_cast<T*>(access.values()), count), access_(access) {}
  /// It stays with its array's rows, of which `part` is usually some.
  ArraySpan& operator=(Span part) {
    Span::operator=(part);
    return *this;
  }

  T* data() const { return current().data(); }
  T& operator[](std::size_t index) const { return current()[index]; }
  T& front() const { return current().front(); }
  T& back() const { return current().back(); }
  auto begin() const { return current().begin(); }
  auto end() const { return current().end(); }
  auto rbegin() const { return current().rbegin(); }
  auto rend() const { return current().rend(); }
  Span first(std::size_t count) const { return current().first(count); }
  Span last(std::size_t count) const { return current().last(count); }
  Span subspan(std::size_t offset, std::size_t count = std::dynamic_extent) const {
    return current().subspan(offset, count);
  }
  template <std::size_t Count>
  auto first() const {
    return current().template first<Count>();
  }
  template <std::size_t Count>
  auto last() const {
    return current().template last<Count>();
  }
  template <std::size_t Offset, std::size_t Count = std::dynamic_extent>
  auto subspan() const {
    return current().template subspan<Offset, Count>();
  }

 private:
  const Span& current() const {
    access_.renew();
    return *this;
  }

  detail::HostAccess access_;
};

}  // namespace scfree

template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<scfree::ArraySpan<T>> = true;
template <class T>
inline constexpr bool std::ranges::enable_view<scfree::ArraySpan<T>> = true;
