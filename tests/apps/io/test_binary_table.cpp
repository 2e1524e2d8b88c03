#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "table_fixtures.hpp"

namespace scfree::io::test {
namespace {

using namespace std::string_literals;

TEST_CASE("npy: every element type, in both byte orders") {
  const struct {
    std::string type;
    std::string big_endian;
    double value;
  } cases[] = {
      {"f2", "\xc1\x00"s, -2.5},
      {"f2", "\x00\x01"s, 0x1p-24},
      {"f2", "\x7b\xff", 65504},
      {"f4", "\xc0\x20\0\0"s, -2.5},
      {"f8", "\xc0\x04\0\0\0\0\0\0"s, -2.5},
      {"i1", "\xfe", -2},
      {"i2", "\xff\xfe", -2},
      {"i4", "\xff\xff\xff\xfe", -2},
      {"i8", "\xff\xff\xff\0\0\0\0\0"s, -0x1p40},
      {"u1", "\xfe", 254},
      {"u2", "\xff\xfe", 65534},
      {"u4", "\xff\xff\xff\xfe", 4294967294},
      {"u8", "\x80\0\0\0\0\0\0\0"s, 0x1p63},
      {"b1", "\x02", 1},
  };
  for (const auto& element : cases) {
    INFO(element.type);
    const std::string little_endian(element.big_endian.rbegin(), element.big_endian.rend());
    for (const std::string& file : {npy(">" + element.type, "(1,)", element.big_endian),
                                    npy("<" + element.type, "(1,)", little_endian)}) {
      CHECK(load<double>(file).values == Values{element.value});
      CHECK(load<float>(file).values == Values{static_cast<float>(element.value)});
      CHECK(load(file).holds_f32 == (element.type == "f4"));
    }
  }
}

TEST_CASE("npy: long doubles, in both byte orders" * doctest::skip(sizeof(long double) == 8)) {
  const std::string type = "f" + std::to_string(sizeof(long double));
  const std::string bytes = bytes_of<long double>({-2.5L, 0.1L});
  const Table table = load(npy("=" + type, "(2,)", bytes));
  CHECK(table.values == Values{-2.5, 0.1});
  check_says(table.notes, "long doubles");
  const char other_order = std::endian::native == std::endian::little ? '>' : '<';
  CHECK(load(npy(other_order + type, "(2,)", {bytes.rbegin(), bytes.rend()})).values ==
        Values{0.1, -2.5});
  check_says(load(npy("<f32", "(1,)", bytes)).error, "not one of this machine's floats");
}

TEST_CASE("npy: shapes, orders and versions") {
  const std::string data = "\1\2\3\4\5\6";
  CHECK(load(npy("|u1", "(6,)", data)).names == Names{"column 1"});
  CHECK(load(npy("|u1", "(2, 3)", data)).values == Values{1, 2, 3, 4, 5, 6});
  CHECK(load(npy("|u1", "(2, 3)", data, true)).values == Values{1, 3, 5, 2, 4, 6});
  CHECK(load(npy("|u1", "(2, 3)", data), picking("3,1,2")).values == Values{3, 1, 2, 6, 4, 5});
  CHECK(load(npy("|u1", "(2, 3)", data, true), picking("3,1")).values == Values{5, 1, 6, 2});
  CHECK(load(npy("|u1", "(2, 3)", data), picking("2")).names == Names{"column 2"});
  check_says(load(npy("|u1", "(1, 4)", data)).notes, "ignored 2 bytes after the array");
  for (const char version : {'\1', '\2', '\3'}) {
    const std::string dictionary = R"({"shape":(1L,2L),"fortran_order":False,"descr":"|u1"})";
    CHECK(load(npy_with(dictionary, "\7\6", version)).values == Values{7, 6});
  }
}

TEST_CASE("npy: what is no table is refused by cause") {
  const std::string data(64, '\0');
  check_says(load(npy_with("{'descr': [('a', '<i4')]}", data)).error, "structured");
  check_says(load(npy("<c8", "(1,)", data)).error, "complex");
  check_says(load(npy("|O", "(1,)", data)).error, "Python objects");
  check_says(load(npy("<U3", "(1,)", data)).error, "its type \"<U3\"");
  check_says(load(npy("<f8", "()", data)).error, "0-D");
  check_says(load(npy("<f8", "(2, 2, 2)", data)).error, "3-D array of shape (2, 2, 2)");
  check_says(load(npy("<f8", "(0, 3)", "")).error, "no rows");
  check_says(load(npy("<f8", "(3, 0)", "")).error, "no columns");
  check_says(load(npy("<f8", "(9,)", data)).error, "cut short");
  check_says(load(npy("<f8", "(4294967296, 4294967296)", data)).error, "cut short");
  check_says(load(npy("<f8", "(-1,)", data)).error, "damaged");
  check_says(load(npy_with("{'descr': '<f8'}", data)).error, "damaged");
  check_says(load(npy_with("{}", data, 4)).error, "version 4");
  const ScratchFolder folder;
  check_says(load_file(folder.write("a.NPY", "1,2\n")).error, "not a .npy file");

  const std::string whole = npy("<f8", "(8,)", data);
  for (std::size_t size = 6; size < whole.size(); ++size) {
    check_says(load(whole.substr(0, size)).error, "cut short");
  }
}

TEST_CASE("npy: rows that follow the array never vanish") {
  const std::string first = npy("|u1", "(1, 2)", "\1\2");
  const std::string both = first + npy("|u1", "(2, 1)", "\3\4");
  CHECK(load(both).error == R"(t: it holds 2 arrays; pick one with --dataset: "1", "2")");
  CHECK(load(both, {.dataset = "1"}).values == Values{1, 2});
  CHECK(load(both, {.dataset = "2"}).values == Values{3, 4});
  check_says(load(both, {.dataset = "3"}).error, R"(no array is named "3")");
  check_says(load(first + "\3\4").error, "2 bytes after the array, which may be rows");
  CHECK(load(first + "\3\4", {.dataset = "1"}).values == Values{1, 2});
  check_says(load("1,2\n3,4\n", {.dataset = "x"}).error, "this is neither; leave it out");
}

TEST_CASE("npy: the input's rows are listed, with exact ids") {
  const ScratchFolder folder;
  const std::string integers = bytes_of<std::int64_t>({9007199254740993, -5, 7, 8});
  const auto list = [&](const std::string& bytes, const TableOptions& options) {
    return list_rows(*open_table(folder.write("t", bytes), options));
  };
  CHECK(list(npy("=i8", "(2, 2)", integers), {.id = "1"}) == Names{"9007199254740993", "7"});
  CHECK(list(npy("=i8", "(2, 2)", integers, true), {.id = "1"}) == Names{"9007199254740993", "-5"});
  const std::string gaps = npy("=f4", "(3, 2)", bytes_of<float>({1, 0.1F, NAN, 20, 3, NAN}));
  CHECK(list(gaps, {.drop_missing = true, .id = "2"}) == Names{"0.1", "dropped 20", ""});
}

TEST_CASE("raw: the size is a whole number of rows") {
  const std::string floats = bytes_of<float>({1, 2, 3, 4, 5, 6});
  CHECK(load(floats, raw("f32:3")).values == Values{1, 2, 3, 4, 5, 6});
  CHECK(load(floats, raw("f32:3")).names.size() == 3);
  CHECK(load(bytes_of<double>({0.1, 2}), raw("f64:1")).values == Values{0.1, 2});
  check_says(load(floats, raw("f32:4")).error, "24 bytes are not a whole number of f32:4 rows");
  check_says(load(floats + "x", raw("f32:1")).error, "not a whole number");
  check_says(load(npy("<f4", "(6,)", floats), raw("f32:1")).error, "leave out --raw");
  for (const char* format : {"f32", "f32:", "f32:0", "f32:-1", "f32:3x", "i32:3"}) {
    check_says(load(floats, raw(format)).error, "f32:COLUMNS");
  }
}

TEST_CASE("binary: values that are not finite are refused or dropped, on any number of threads") {
  constexpr int rows = 50'000;
  Values by_row(2 * rows);
  std::iota(by_row.begin(), by_row.end(), 0);
  Values kept = by_row;
  for (const int row : {49'999, 20'000}) {
    by_row[2 * row + 1] = not_a_number;
    kept.erase(kept.begin() + 2 * row, kept.begin() + 2 * row + 2);
  }
  Values by_column(by_row.size());
  for (int i = 0; i < 2 * rows; ++i) by_column[i % 2 * rows + i / 2] = by_row[i];

  for (const std::string& file : {npy("=f8", "(50000, 2)", bytes_of(by_row)),
                                  npy("=f8", "(50000, 2)", bytes_of(by_column), true)}) {
    for (const int threads : {1, 3}) {
      CHECK(load(file, {"", "", false, threads}).error ==
            "t: row 20001, column 2 is NaN; fill it in, or pass --missing drop");
      CHECK(load<double>(file, dropping(threads)).values == kept);
      CHECK(load<float>(file, dropping(threads)).values == kept);
    }
    check_says(load(file, dropping()).notes, "dropped 2 of 50000 rows");
    CHECK(load(file, picking("1")).values.size() == rows);
  }
  check_says(load(npy(">f2", "(1,)", "\xfc\0"s)).error, "row 1, column 1 is -inf");
  check_says(load(npy(">f2", "(1,)", "\x7e\0"s), dropping()).error, "every row has");
}

TEST_CASE("binary: a value too large for f32 is never dropped") {
  const std::string file = npy("=f8", "(3,)", bytes_of<double>({1e39, not_a_number, 1}));
  const std::string error =
      "t: row 1, column 1 is 1e+39, which is too large for f32; pass --precision f64";
  CHECK(load<float>(file).error == error);
  CHECK(load<float>(file, dropping()).error == error);
}

TEST_CASE("binary: sizes are 64-bit, and a wrong destination is refused") {
  const ScratchFolder folder;
  const auto path = folder.write("sparse", "");
  constexpr std::int64_t rows = (std::int64_t{1} << 32) + 5;
  std::filesystem::resize_file(path, rows * sizeof(float));
  const auto reader = open_table(path, raw("f32:1"));
  CHECK(reader->rows() == rows);
  std::vector<float> five(5);
  CHECK_THROWS_AS(reader->read(std::span(five)), Error);
}

TEST_CASE("npy: files from other writers" * doctest::skip(lacks_public_data())) {
  const auto file = [](const std::string& name) { return public_data("npy/" + name + ".npy"); };
  CHECK(load_file(file("data_float64_2x3_forder")).values == Values{0, 2, 4, 1, 3, 5});
  CHECK(load_file(file("data_uint8_2x3_corder")).values == Values{0, 1, 2, 3, 4, 5});
  CHECK(load_file(file("nans_inf"), dropping()).values == Values{0});
  check_says(load_file(file("nans_inf")).error, "row 1, column 1 is NaN");
  check_says(load_file(file("structured")).error, "structured array");
  check_says(load_file(file("example_f64_big_endian_fortran")).error, "3-D");
}

}  // namespace
}  // namespace scfree::io::test
