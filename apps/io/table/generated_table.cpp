#include "io/table/generated_table.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <numbers>

#include <scfree/error.hpp>

#include "io/table/table_messages.hpp"

namespace scfree::io {
namespace {

constexpr std::int64_t max_columns = 1'000'000;

/// Random bits for `index` alone, so that any thread can make any value.
std::uint64_t random_bits(std::int64_t index) {
  auto bits = static_cast<std::uint64_t>(index) + 1;
  for (int round = 0; round < 3; ++round) {
    bits *= 0xd6e8feb86659fd93;
    bits ^= bits >> 32;
  }
  return bits;
}

/// The sum of four uniform numbers, scaled to mean 0 and variance 1.
float bell_shaped(std::uint64_t bits) {
  int sum = 0;
  for (int shift = 0; shift < 64; shift += 16) sum += static_cast<std::int16_t>(bits >> shift);
  return static_cast<float>(sum) * 0x1p-16F * std::numbers::sqrt3_v<float>;
}

class GeneratedTable final : public TableReader {
 public:
  GeneratedTable(std::int64_t rows, std::int64_t columns)
      : rows_(rows), columns_(columns), centres_(generated_blobs * columns) {
    for (std::int64_t i = 0; i < std::ssize(centres_); ++i) {
      centres_[i] =
          static_cast<float>(static_cast<std::int16_t>(random_bits(-2 - i))) * 0x1p-15F * 10;
    }
  }

  std::int64_t rows() const override { return rows_; }
  std::vector<std::string> column_names() const override {
    std::vector<std::string> names;
    for (std::int64_t j = 1; j <= columns_; ++j) names.push_back(fmt::format("column {}", j));
    return names;
  }
  bool holds_f32() const override { return true; }
  std::vector<std::string> notes() const override {
    return {fmt::format("no file was given, so this is a generated example: {} × {} in {} blobs",
                        rows_, columns_, generated_blobs)};
  }
  void read(std::int64_t first_row, std::span<float> values) const override {
    fill(first_row, values);
  }
  void read(std::int64_t first_row, std::span<double> values) const override {
    fill(first_row, values);
  }

 private:
  template <class T>
  void fill(std::int64_t first_row, std::span<T> values) const {
    check_range(first_row, std::ssize(values), rows_, columns_);
    for (std::int64_t row = first_row; !values.empty(); ++row) {
      const std::int64_t first = row * (columns_ + 1);
      const auto blob = static_cast<std::int64_t>(random_bits(first + columns_) % generated_blobs);
      for (std::int64_t j = 0; j < columns_; ++j) {
        values[j] = centres_[blob * columns_ + j] + bell_shaped(random_bits(first + j));
      }
      values = values.subspan(columns_);
    }
  }

  std::int64_t rows_;
  std::int64_t columns_;
  std::vector<float> centres_;
};

/// 0 unless all of `text` is a number.
std::int64_t count_in(std::string_view text) {
  std::int64_t count = 0;
  const char* end = text.data() + text.size();
  return std::from_chars(text.data(), end, count).ptr == end ? count : 0;
}

}  // namespace

std::unique_ptr<TableReader> generate_table(std::string_view size) {
  const std::size_t times = size.find('x');
  const std::int64_t rows = count_in(size.substr(0, times));
  const std::int64_t columns =
      times == std::string_view::npos ? 0 : count_in(size.substr(times + 1));
  if (rows < 1 || columns < 1 || columns > max_columns) {
    throw InputError(fmt::format(
        "--generate must be ROWSxCOLUMNS, such as 1000000x3, with at most {} columns; not \"{}\"",
        max_columns, size));
  }
  check_example_size(std::array{rows, columns}, size);
  return std::make_unique<GeneratedTable>(rows, columns);
}

}  // namespace scfree::io
