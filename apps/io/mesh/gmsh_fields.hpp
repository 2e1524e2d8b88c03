#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "io/text/line_scanner.hpp"

namespace scfree::io {

/// The numbers in the sections of a Gmsh file: words on lines, or in a binary file the bytes of C's
/// types. `what` is as for `LineScanner`, and a failure in a binary file gives the byte.
class GmshFields {
 public:
  static constexpr std::int64_t no_limit = std::numeric_limits<std::int64_t>::max();

  /// `scanner` must outlive this.
  explicit GmshFields(LineScanner& scanner) : scanner_(&scanner) {}

  /// Reads the integer 1 that shows the byte order. From then on a size has `size_bytes`, 4 or 8.
  void start_binary(int size_bytes);
  bool is_binary() const { return size_bytes_ > 0; }

  /// A record is a line of text. Bytes have none.
  void start_record(std::string_view what) {
    if (!is_binary()) scanner_->need_line(what);
  }
  void end_record(std::string_view what) {
    if (!is_binary()) scanner_->end_line(what);
  }

  /// An `int`.
  std::int64_t integer(std::string_view what, std::int64_t least = -no_limit,
                       std::int64_t most = no_limit) {
    return is_binary() ? in_range(take<std::int32_t>(what), what, least, most)
                       : scanner_->integer(what, least, most);
  }
  /// A `size_t` in version 4.1, and an `int` in 2.2. It is not negative.
  std::int64_t size(std::string_view what) {
    return size_bytes_ == 8 ? in_range(take<std::int64_t>(what), what, 0, no_limit)
                            : integer(what, 0);
  }
  /// A size that counts the `things` to come, as `LineScanner::count` does.
  std::int64_t count(std::string_view things, int fields_each, std::int64_t most = no_limit);
  /// A finite `double`.
  double number(std::string_view what);
  void skip_numbers(std::int64_t count, std::string_view what);

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  template <class T>
  T take(std::string_view what);
  std::int64_t in_range(std::int64_t value, std::string_view what, std::int64_t least,
                        std::int64_t most) const;

  LineScanner* scanner_;
  int size_bytes_ = 0;
  bool swaps_bytes_ = false;
};

}  // namespace scfree::io
