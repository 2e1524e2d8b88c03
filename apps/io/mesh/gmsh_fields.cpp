#include "io/mesh/gmsh_fields.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace scfree::io {

template <class T>
T GmshFields::take(std::string_view what) {
  const std::string_view taken = scanner_->take_bytes(sizeof(T));
  if (taken.size() < sizeof(T)) {
    fail(fmt::format("the file ends where {} should follow; check that it is complete", what));
  }
  std::array<char, sizeof(T)> bytes{};
  std::copy_n(taken.begin(), sizeof(T), bytes.begin());
  if (swaps_bytes_) std::ranges::reverse(bytes);
  return std::bit_cast<T>(bytes);
}

template std::int32_t GmshFields::take(std::string_view);
template std::int64_t GmshFields::take(std::string_view);

void GmshFields::start_binary(int size_bytes) {
  constexpr std::int32_t swapped_one = 1 << 24;
  size_bytes_ = size_bytes;
  const auto one = take<std::int32_t>("the integer 1");
  swaps_bytes_ = one == swapped_one;
  if (one != 1 && !swaps_bytes_) {
    fail("a binary file has the integer 1 here; correct the file type above, or save it again");
  }
}

std::int64_t GmshFields::in_range(std::int64_t value, std::string_view what, std::int64_t least,
                                  std::int64_t most) const {
  if (value >= least && value <= most) return value;
  fail(
      fmt::format("{} is out of range for {}; the file is damaged, so save it again", value, what));
}

std::int64_t GmshFields::count(std::string_view things, int fields_each, std::int64_t most) {
  if (!is_binary()) return scanner_->count(things, fields_each, most);
  constexpr std::int64_t min_field_bytes = 4;
  const std::int64_t promised = size("a count");
  if (promised > scanner_->bytes_left() / (min_field_bytes * fields_each)) {
    fail(
        fmt::format("{} {} cannot fit in the {} bytes that follow; check that the file is complete",
                    promised, things, scanner_->bytes_left()));
  }
  if (promised > most)
    fail(fmt::format("{} {} are too many; the most is {}", promised, things, most));
  return promised;
}

double GmshFields::number(std::string_view what) {
  if (!is_binary()) return scanner_->number(what);
  const auto value = take<double>(what);
  if (!std::isfinite(value)) fail(fmt::format("{} is not finite; {} must be", value, what));
  return value;
}

void GmshFields::skip_numbers(std::int64_t count, std::string_view what) {
  for (; count > 0; --count) {
    if (is_binary()) {
      take<double>(what);
    } else {
      scanner_->word(what);
    }
  }
}

void GmshFields::fail(std::string_view cause) const {
  const InputFile& file = scanner_->file();
  if (!is_binary()) file.fail(scanner_->line_number(), cause);
  file.fail(fmt::format("before byte {}: {}", file.size() - scanner_->bytes_left(), cause));
}

}  // namespace scfree::io
