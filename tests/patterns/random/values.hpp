// Rows of numbers of any type, hard ones to start with, and their comparison.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <scfree/range.hpp>

namespace scfree::test {

struct Format {
  std::size_t bytes;
  bool floating;
};

template <class T>
inline constexpr Format format_of{sizeof(T), std::is_floating_point_v<T>};

class Values {
 public:
  /// Zeros.
  Values(Format format, Index rows, Index columns)
      : format_(format), rows_(rows), columns_(columns), bytes_(rows * columns * format.bytes) {}

  /// Zeros of both signs, denormals, infinities, NaN and extremes, among small and random numbers.
  void fill_with_hard_values(unsigned seed);

  Format format() const { return format_; }
  Index rows() const { return rows_; }
  Index columns() const { return columns_; }

  std::span<std::byte> row(Index index) {
    return std::span(bytes_).subspan(index * columns_ * format_.bytes, columns_ * format_.bytes);
  }
  template <class T>
  std::span<T> as() {
    return {reinterpret_cast<T*>(bytes_.data()), bytes_.size() / sizeof(T)};
  }

  /// Says where the bits differ from those of `expected`, or is empty. All NaNs count as one.
  std::string difference_from(const Values& expected) const;

 private:
  /// Text that tells any two values apart, but NaNs.
  std::string text(Index position) const;

  Format format_;
  Index rows_;
  Index columns_;
  std::vector<std::byte> bytes_;
};

/// What a loop leaves in each of its arguments, by the parameter's name.
using Results = std::map<std::string, Values>;

}  // namespace scfree::test
