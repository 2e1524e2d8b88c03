#include <fmt/format.h>

#include <cmath>
#include <future>
#include <random>

#include "grid_fixtures.hpp"

namespace scfree::io::test {
namespace {

using namespace std::string_literals;

/// An array in which each cell holds its own number in C order.
template <class Stored>
std::string counting_npy(const std::string& type, const Extents& extents, bool fortran) {
  std::vector<Stored> stored(product(extents));
  for (std::int64_t cell = 0; cell < std::ssize(stored); ++cell) {
    std::int64_t element = 0;
    std::int64_t rest = cell;
    for (auto extent = extents.rbegin(); extent != extents.rend(); rest /= *extent++) {
      element = element * *extent + rest % *extent;
    }
    stored[fortran ? element : cell] = cell;
  }
  return npy(type, fmt::format("({},)", fmt::join(extents, ", ")), bytes_of(stored), fortran);
}

/// Whether the whole grid and random runs of it, read by two threads at once, count their cells.
bool runs_count_cells(std::string_view bytes, const Extents& extents,
                      decltype(&open_grid) open = open_grid) {
  const ScratchFolder folder;
  const auto reader = open(folder.write("g", bytes), 2, {}, {}, {});
  const std::int64_t cells = product(extents);
  const auto check_runs = [&](auto zero, unsigned seed) {
    std::mt19937 random(seed);
    for (int run = 0; run < 12; ++run) {
      const std::int64_t first = run == 0 ? 0 : random() % cells;
      std::vector values(run == 0 ? cells : random() % (cells - first + 1), zero - 1);
      reader->read(first, std::span(values));
      for (std::int64_t i = 0; i < std::ssize(values); ++i) {
        if (values[i] != first + i) return false;
      }
    }
    return true;
  };
  auto other = std::async(std::launch::async, check_runs, 0.0F, 1);
  return check_runs(0.0, 2) && other.get() && reader->extents() == extents;
}

TEST_CASE("npy grid: any run of any shape, in either order") {
  // These pass the limits on a read's length, on its gaps, and on the layers filled at once.
  std::vector<Extents> shapes = {{70000},      {2500, 7},    {3, 40000},  {40000, 2},
                                 {1500, 3, 4}, {40, 30, 50}, {500, 90, 2}};
  std::mt19937 random(1);
  while (shapes.size() < 80) {
    for (std::int64_t& extent : shapes.emplace_back(1 + random() % 5)) extent = 1 + random() % 6;
  }
  for (const Extents& shape : shapes) {
    for (const bool fortran : {false, true}) {
      INFO(fmt::format("{}, Fortran order: {}", fmt::join(shape, " x "), fortran));
      CHECK(runs_count_cells(counting_npy<double>("=f8", shape, fortran), shape));
      CHECK(runs_count_cells(counting_npy<std::int32_t>("=i4", shape, fortran), shape));
    }
  }
}

TEST_CASE("npy grid: types, notes and refusals") {
  CHECK(grid_from(npy(">i2", "(2, 2)", "\0\1\0\2\0\3\xff\xfe"s, true)).values ==
        Values{1, 3, 2, -2});
  CHECK(grid_from(npy(fmt::format("=f{}", sizeof(long double)), "(2, 2)",
                      bytes_of<long double>({1, 2, 3, 4}), true))
            .values == Values{1, 3, 2, 4});
  CHECK(grid_from(npy(">f4", "(1,)", "\xc0\x20\0\0"s)).holds_f32);
  CHECK_FALSE(grid_from(npy("<i4", "(1,)", "abcd")).holds_f32);
  CHECK_FALSE(grid_from(npy("<i4", "(1,)", "abcd")).is_picture);
  check_says(grid_from(npy("|u1", "(1, 2)", "abc")).notes, "ignored 1 byte after the array");
  check_says(grid_from(npy("|u1", "()", "a")).error, "0-D");
  check_says(grid_from(npy("|u1", "(2, 0, 3)", "")).error, "(2, 0, 3) has no cells");
  check_says(grid_from(npy("|u1", "(2, 3)", "abcde")).error, "cut short");
}

TEST_CASE("npy grid: a value that is not finite is named, by the run that has it") {
  const std::string data = bytes_of(Values{0, std::nan(""), 0, 0, 0, 0});
  check_says(grid_from(npy("=f8", "(2, 1, 3)", data)).error, "g: cell [0, 0, 1] is NaN");
  check_says(grid_from(npy("=f8", "(2, 1, 3)", data, true)).error, "g: cell [1, 0, 0] is NaN");
  check_says(grid_from<float>(npy("=f8", "(2,)", bytes_of(Values{0, 1e300}))).error,
             "cell [1] is 1e+300, which is too large for f32");

  const ScratchFolder folder;
  const auto reader = open_grid(folder.write("g", npy("=f8", "(2, 3)", data, true)), 1);
  Values run(3);
  CHECK_NOTHROW(reader->read(0, std::span(run)));
  CHECK_THROWS_AS(reader->read(1, std::span(run)), InputError);
  CHECK_THROWS_WITH(reader->read(4, std::span(run)), doctest::Contains("does not have 3 values"));
  CHECK_THROWS_WITH(reader->read(-1, std::span(run)), doctest::Contains("from cell -1"));
}

TEST_CASE("text grid: any run") {
  for (const Extents& shape : {Extents{1, 1}, {1, 9}, {9, 1}, {4, 5}, {3000, 7}}) {
    std::string text;
    for (std::int64_t cell = 0; cell < product(shape); ++cell) {
      text += fmt::format("{}{}", cell, (cell + 1) % shape[1] == 0 ? "\r\n" : ";");
    }
    CHECK(runs_count_cells("\xef\xbb\xbf" + text, shape));
  }
}

TEST_CASE("text grid: whatever is left out has a note") {
  const std::pair<std::string, std::string> cases[] = {
      {"1,5\n3,4\n\n\n", ""},
      {"P2 P1\n1 5\n3 4\n", ""},
      {"BMI,b\n1,5\n3,4\n", ""},
      {"a,1,5\nb,3,4\n", "left out the text column 1"},
      {",1,5\n,3,4\n", "left out the empty column 1"},
      {"1,5,\n3,4,\n", "left out the empty cells at the ends of the rows"},
      {",0,1\n0,1,5\n1,3,4\n", "an unnamed index"},
      {"1x,2x\n1,5\n3,4\n", "g:1: read this line as a header"},
      {"1,5\n\n3,4\n", "g:2: skipped this blank line"},
      {"a,b\n,\n1,5\n3,4\n,\n", "left out 2 rows of empty cells"},
  };
  for (const auto& one : cases) {
    INFO(one.first);
    const Grid grid = grid_from(one.first);
    CHECK(grid.extents == Extents{2, 2});
    CHECK(grid.values == Values{1, 5, 3, 4});
    CHECK(grid.notes.empty() == one.second.empty());
    check_says(grid.notes, one.second);
  }
}

TEST_CASE("text grid: gaps are found in every thread's part of a long file") {
  std::string rows;
  for (int row = 0; row < 40000; ++row) rows += "1.5,2.5\n";
  check_says(grid_from(rows + rows + "\n" + rows).notes, "g:80001: skipped this blank line");
  check_says(grid_from(rows + rows + ",\n" + rows).error,
             "g:80001: the cells of this row are empty");
}

TEST_CASE("text grid: a ramp at the edge is cells, unless it is written as a header would be") {
  CHECK(grid_from("0,1,2\n0,0,0\n").extents == Extents{2, 3});
  CHECK(grid_from("0.0,1.0,2.0\n0.5,1.5,2.5\n").extents == Extents{2, 3});
  check_says(grid_from("0,1,2\n0.0,0.5,0.0\n").error, "g:1: \"0,1,2\" may be a header or a row");
  CHECK(grid_from("a,id,b\n1,2,3\n").values == Values{1, 2, 3});
}

TEST_CASE("text grid: faults are refused, with no advice of a table's flags") {
  const std::pair<std::string, std::string> cases[] = {
      {"1,2,3\n4,,6\n", "g:2: column 2 is empty"},
      {"1,,3\n4,,6\n", "g:1: column 2 is empty"},
      {"a,b,c\n1,2,\n4,5,\n", "g:2: column \"c\" is empty"},
      {"1,x,3\n4,y,6\n", "g:1: column 2 is \"x\""},
      {"1,nan\n4,nan\n", "g:1: column 2 is \"nan\""},
      {"1,2\n4,(5)\n", "g:2: column 2 is \"(5)\""},
      {"1,2,3\n4,5,6\n7,8\n", "g:3: this row has 2 cells"},
      {"P2\noops 1\n9\n1 2\n", "g:2: the PGM's width is \"oops\""},
      {"\1\2\3\4\5", "binary data"},
  };
  for (const auto& [text, cause] : cases) {
    const std::string error = grid_from(text).error;
    check_says(error, cause);
    for (const char* flag : {"--columns", "--exclude", "--missing", "--raw"})
      CHECK(error.find(flag) == error.npos);
  }
}

TEST_CASE("square grid: a list of values, with or without indices, or a square") {
  std::string plain;
  std::string indexed;
  for (int cell = 0; cell < 260 * 260; ++cell) {
    plain += fmt::format("{}\n", cell);
    indexed += fmt::format("{0}\t{0}.0\n", cell);
  }
  CHECK(runs_count_cells(plain, {260, 260}, open_square_grid));
  CHECK(runs_count_cells(indexed, {260, 260}, open_square_grid));
  CHECK(runs_count_cells(counting_npy<float>("=f4", {9}, false), {3, 3}, open_square_grid));
  CHECK(grid_from("0 7\n1 8\n2 9\n3 6\n", open_square_grid).values == Values{7, 8, 9, 6});
  CHECK(grid_from("0 7\n1 8\n", open_square_grid).values == Values{0, 7, 1, 8});
  CHECK(grid_from("P2 1 1 9 7\n", open_square_grid).is_picture);
  check_says(grid_from("1\n2\n\n3\n4\n", open_square_grid).notes, "g:3: skipped this blank line");
}

TEST_CASE("square grid: other shapes are refused") {
  const auto error = [](std::string_view bytes) {
    return grid_from(bytes, open_square_grid).error;
  };
  check_says(error("1\n2\n3\n"), "g: it has 3 values, which is no square");
  check_says(error("oops\n1\n2\n3\n"), "g:1: read this line as a header");
  check_says(error("1\n\n2\n3\n"), "g:2: skipped this blank line");
  check_says(error("0 7\n1 8\n3 9\n4 6\n"), "row 3 starts with 3, not with its index 2");
  check_says(error("323,5\n323,5\n323,5\n323,5\n"), "with a decimal point");
  check_says(error("1 2 3\n4 5 6\n"), "2 x 3 is no square");
  check_says(error("P2 1 4 9 1 2 3 4\n"), "4 x 1 is no square");
  check_says(error(npy("|u1", "(1, 1, 1)", "a")), "1 x 1 x 1 is no square");
}

TEST_CASE("public grids" * doctest::skip(lacks_public_data())) {
  const Grid fortran = grid_in(public_data("npy/example_f64_big_endian_fortran.npy"));
  CHECK(fortran.extents == Extents{2, 3, 4});
  CHECK(fortran.values == counting(24));
  check_says(grid_in(public_data("npy/nans_inf.npy")).error, "cell [0] is NaN");
  check_says(grid_in(public_data("npy/structured.npy")).error, "structured");

  const std::pair<const char*, double> thirds[] = {{"hotspot/temp_512", 323.863247},
                                                   {"hotspot/power_512", 0.000032},
                                                   {"hotspot/output_512_2steps.txt", 323.831}};
  for (const auto& [name, third] : thirds) {
    const Grid grid = grid_in(public_data(name), open_square_grid);
    REQUIRE(grid.extents == Extents{512, 512});
    CHECK(grid.values[2] == third);
    CHECK(grid.notes.empty());
  }
}

}  // namespace
}  // namespace scfree::io::test
