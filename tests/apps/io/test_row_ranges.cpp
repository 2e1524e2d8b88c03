#include <algorithm>
#include <future>
#include <limits>
#include <numeric>
#include <random>

#include "io/binary/npy_header.hpp"
#include "io/table/generated_table.hpp"
#include "table_fixtures.hpp"

namespace scfree::io::test {
namespace {

constexpr int file_rows = 70'000;

/// Two columns that count 0, 1, 2 and so on, row by row.
Values counting() {
  Values values(2 * file_rows);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

/// Scattered rows, then a run that empties whole blocks; the blocks below are complete.
bool is_gap(int row) { return row < 10'000 ? row % 7 == 0 : row < 35'000; }

Values with_gaps(Values values) {
  for (int row = 0; row < file_rows; ++row) {
    if (is_gap(row)) values[2 * row + row % 2] = not_a_number;
  }
  return values;
}

Values without_gaps(Values values) {
  std::erase_if(values, [](double value) { return is_gap(static_cast<int>(value) / 2); });
  return values;
}

std::string as_text(const Values& values) {
  std::string text = "x,y\n";
  for (std::size_t i = 0; i < values.size(); ++i) {
    text += std::to_string(values[i]) + (i % 2 == 0 ? ',' : '\n');
  }
  return text;
}

template <class T>
std::string as_npy(const Values& values) {
  const std::int64_t shape[] = {file_rows, 2};
  return format_npy_header(element_type_of<T>(), shape) +
         bytes_of(std::vector<T>(values.begin(), values.end()));
}

std::string as_fortran_npy(const Values& values) {
  Values by_column(values.size());
  for (int i = 0; i < 2 * file_rows; ++i) by_column[i % 2 * file_rows + i / 2] = values[i];
  std::string file = as_npy<double>(by_column);
  return file.replace(file.find("False"), 5, "True ");
}

Names in_every_format(const Values& values) {
  return {as_text(values), as_npy<float>(values), as_npy<double>(values), as_fortran_npy(values)};
}

template <class T>
Values read_rows(const TableReader& table, std::int64_t first_row, std::int64_t rows) {
  std::vector<T> values(rows * table.column_names().size());
  table.read(first_row, std::span(values));
  return {values.begin(), values.end()};
}

std::string refusal(const TableReader& table, std::int64_t first_row, std::int64_t rows) {
  try {
    read_rows<float>(table, first_row, rows);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

/// Reads the table in pieces of random sizes, from 0 rows to several blocks.
template <class T>
Values read_in_pieces(const TableReader& table, unsigned seed) {
  std::mt19937 random(seed);
  Values values;
  for (std::int64_t row = 0; row < table.rows();) {
    const std::int64_t most = std::min(std::int64_t{1} << random() % 16, table.rows() - row);
    const std::int64_t rows = random() % (most + 1);
    const Values piece = read_rows<T>(table, row, rows);
    values.insert(values.end(), piece.begin(), piece.end());
    row += rows;
  }
  return values;
}

void check_ranges(const TableReader& table, const Values& expected) {
  auto floats = std::async(std::launch::async, [&] { return read_in_pieces<float>(table, 1); });
  CHECK((read_in_pieces<double>(table, 2) == expected));
  CHECK((floats.get() == expected));

  CHECK(read_rows<float>(table, table.rows(), 0).empty());
  CHECK_THROWS_AS(read_rows<float>(table, table.rows() - 1, 2), Error);
  CHECK_THROWS_AS(read_rows<float>(table, -1, 1), Error);
  Values row_and_a_half(3);
  CHECK_THROWS_AS(table.read(0, std::span(row_and_a_half)), Error);
}

TEST_CASE("ranges: threads read any rows of any format") {
  const ScratchFolder folder;
  for (const std::string& file : in_every_format(counting())) {
    check_ranges(*open_table(folder.write("t", file), {}), counting());
  }
  for (const std::string& file : in_every_format(with_gaps(counting()))) {
    check_ranges(*open_table(folder.write("t", file), dropping(2)), without_gaps(counting()));
  }
  const auto generated = generate_table("5000x2");
  check_ranges(*generated, read_rows<double>(*generated, 0, 5000));
}

TEST_CASE("ranges: only a bad value inside the range is refused, by its place in the file") {
  Values values = with_gaps(counting());
  values[2 * 8 + 1] = values[2 * 10] = 1e39;  // Rows 0 and 7 are dropped, so these become 6 and 8.
  const ScratchFolder folder;
  const auto text = open_table(folder.write("a", as_text(values)), dropping());
  const auto binary = open_table(folder.write("b", as_npy<double>(values)), dropping());
  for (const TableReader* table : {text.get(), binary.get()}) {
    CHECK(refusal(*table, 0, 6).empty());
    CHECK(read_rows<float>(*table, 7, 1) == Values{18, 19});
  }
  check_says(refusal(*text, 5, 9), "a:10: column \"y\"");
  check_says(refusal(*text, 7, 9), "a:12: column \"x\"");
  check_says(refusal(*binary, 5, 9), "row 9, column 2 is 1e+39");
  check_says(refusal(*binary, 7, 9), "row 11, column 1 is 1e+39");
}

TEST_CASE_TEMPLATE("ranges: the edge of the finite is found at every place", T, float, double) {
  using Limits = std::numeric_limits<T>;
  const TableOptions options = raw(sizeof(T) == 4 ? "f32:1" : "f64:1");
  std::vector<T> values(37, Limits::max());
  values[1] = Limits::lowest();
  values[2] = -Limits::denorm_min();
  CHECK(load<T>(bytes_of(values), options).values == Values(values.begin(), values.end()));
  const T bad[] = {Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()};
  for (std::size_t row = 0; row < values.size(); ++row) {
    std::vector<T> damaged = values;
    damaged[row] = bad[row % 3];
    check_says(load<T>(bytes_of(damaged), options).error, "row " + std::to_string(row + 1) + ",");
  }
}

TEST_CASE("ranges: the counting of complete rows can be shared out") {
  const ScratchFolder folder;
  const auto path = folder.write("t", as_npy<float>(with_gaps(counting())));
  std::vector<std::int64_t> counts;
  TableOptions options = dropping();
  options.share_counting = [&](std::int64_t blocks, const CountBlocks& count) {
    counts.assign(blocks, -1);
    count(2, std::span(counts).subspan(2));
    count(blocks, {});
    count(0, std::span(counts).first(2));
    return counts;
  };
  CHECK((load_file(path, options).values == without_gaps(counting())));
  CHECK(counts.size() > 2);

  // Counts from elsewhere are taken as they are, with no pass over the file.
  options.share_counting = [](std::int64_t blocks, const CountBlocks&) {
    return std::vector<std::int64_t>(blocks, 1);
  };
  CHECK(open_table(path, options)->rows() == std::ssize(counts));
}

}  // namespace
}  // namespace scfree::io::test
