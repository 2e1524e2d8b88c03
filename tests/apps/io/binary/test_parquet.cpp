#include "files.hpp"
#include "io/binary/binary_table.hpp"

namespace scfree::io::test {
namespace {

constexpr bool has_arrow = SCFREE_HAS_PARQUET;

TEST_CASE("parquet: a build without Arrow says how to get it" * doctest::skip(has_arrow)) {
  check_says(table_in("types.parquet").error, "Parquet file, and this scfree was built without");
}

TEST_SUITE("parquet" * doctest::skip(!has_arrow)) {
  TEST_CASE("parquet: numbers of every type are data, and the rest is left out with notes") {
    const Table table = table_in("types.parquet");
    CHECK(table.names ==
          Names{"i8", "u32", "u64", "f16", "f32", "flag", "cents", "wide", "level", "point.x"});
    CHECK(table.values == Values{-1, 4294967295, 0x1p64, 0.5, 0.25, 1, 0.3,    0.3,    7, 1,  //
                                 2,  0,          0x1p53, -2,  8,    0, -12.25, -12.25, 7, 2});
    check_says(table.notes, R"("user_id", named like an identifier)");
    check_says(table.notes, R"(the text columns "point.tag", "name", "bytes", "key")");
    check_says(table.notes, R"(the date or time columns "day", "moment", "wait")");
    check_says(table.notes, R"(the empty column "blank")");
    check_says(table.notes, R"(the nested column "grid")");
    CHECK(!table.holds_f32);
    CHECK(table_in("types.parquet", picking("f32")).holds_f32);
    CHECK(table_in("spark.parquet").values == Values{0.3, -12.25});

    check_says(table_in("types.parquet", picking("name")).error, R"(column "name" holds text)");
    check_says(table_in("types.parquet", picking("day")).error, "holds dates or times");
    check_says(table_in("types.parquet", picking("user_id")).error,
               R"(row 2, column "user_id" is null or NaN)");
    check_says(table_in("types.parquet", {.dataset = "x"}).error, "this is neither");
  }

  TEST_CASE("parquet: ids are exact") {
    const auto ids = [](const char* column) { return rows_in("types.parquet", {.id = column}); };
    CHECK(ids("user_id") == Names{"9007199254740993", ""});
    CHECK(ids("u64") == Names{"18446744073709551615", "9007199254740993"});
    CHECK(ids("u32") == Names{"4294967295", "0"});
    CHECK(ids("name") == Names{"Zoë", ""});
    CHECK(ids("wide") == Names{"0.30", "-12.25"});
    CHECK(ids("key")[0] == "00000000-0000-0000-0000-0000000000ff");
    CHECK(ids("day")[0] == "2024-02-29");
    CHECK(ids("moment")[0] == "2024-02-29 12:30:00.000");
    CHECK(rows_in("spark.parquet", {.id = "moment"})[0] == "2024-02-29 12:30:00.000000000");
    check_says(table_in("types.parquet", {.id = "bytes"}).error, R"(row 2, column "bytes" is)");
    check_says(table_in("types.parquet", {.id = "grid"}).error, "--id takes a column of single");
  }

  TEST_CASE("parquet: lists of one length are columns") {
    const Table fixed = table_in("lists.parquet", picking("fixed"));
    CHECK(fixed.names == Names{"fixed[0]", "fixed[1]"});
    CHECK(fixed.values == Values{1, 2, 3, 4, 5, 6, 7, 8});
    CHECK(fixed.holds_f32);
    CHECK(table_in("polars.parquet").values == counting(6));
    CHECK(table_in("lists.parquet", {.names = {"fixed[1]", "n", "fixed[0]"}}).values ==
          Values{2, 10, 1, 4, 20, 3, 6, 30, 5, 8, 40, 7});
    check_says(table_in("lists.parquet", {.names = {"fixed[0]"}}).error, R"("fixed[1]" beside)");

    const TableOptions holes{.columns = "holes", .drop_missing = true, .id = "n"};
    CHECK(table_in("lists.parquet", holes).values == Values{3, 4});
    CHECK(rows_in("lists.parquet", holes) == Names{"dropped 10", "dropped 20", "dropped 30", "40"});
    check_says(table_in("lists.parquet", picking("holes")).error, R"(row 1, column "holes[0]")");
    check_says(table_in("lists.parquet", picking("short")).error, "row 2 does not have 2 numbers");
    check_says(table_in("lists.parquet", picking("long")).error, "row 4 does not have 2 numbers");
  }

  TEST_CASE("parquet: the index of pandas is no data, but may be the id") {
    const Table unnamed = table_in("index.parquet");
    CHECK(unnamed.names == Names{"x"});
    check_says(unnamed.notes, "an unnamed index of the rows");
    check_says(unnamed.notes, R"(the date or time column "month")");
    check_says(table_in("named_index.parquet").notes, R"(left out the index column "year")");
    CHECK(table_in("named_index.parquet", picking("year")).values == Values{5, 9, 2});
    CHECK(table_in("range_index.parquet").names == Names{"x"});
    CHECK(rows_in("range_index.parquet", {.id = "site"}) == Names{"10", "12", "14"});
  }

  TEST_CASE("parquet: a file may have no rows, but no damage") {
    InputFile none(file_named("none.parquet"));
    CHECK(open_binary_table(none, dropping())->rows() == 0);
    // An empty shard does not tell how long its lists are.
    const Names shards{file_named("none.parquet"), file_named("polars.parquet")};
    CHECK(open_shards(shards, {})->rows() == 3);
    check_cuts_are_refused("types.parquet");
    CHECK(table_in("checked.parquet").values.size() == 3);
    check_says(load(with_changed_value(contents_of("checked.parquet"))).error, "checksum");
  }

  TEST_CASE("parquet: a wide table of mixed types keeps its order") {
    check_random_ranges(*open_table(file_named("wide.parquet"), {}), counting(450'000));
  }

  TEST_CASE("parquet: reading starts deep in a row group, at pages that are new or known") {
    for (const bool has_holes : {false, true}) {
      const auto table = open_table(
          file_named("deep.parquet"),
          {.columns = has_holes ? "holes,kind" : "whole,kind", .drop_missing = has_holes});
      // Long ranges are decoded from their first row, and short ones from that of a slab.
      for (const auto& [first, rows] :
           {std::pair{1400, 1100}, {2500, 1}, {1234, 1100}, {1100, 1}}) {
        std::vector<float> values(std::size_t{1001} * rows);
        table->read(first, std::span(values));
        const int last = first + rows - 1;
        const int last_in_file = has_holes ? last + last / 6 + 1 : last;
        CHECK(values.end()[-2] == 1000 * last_in_file + 999);
        CHECK(values.back() == last_in_file % 5);
      }
    }
  }

  TEST_CASE("parquet: threads read any rows, of one row group or of several with gaps") {
    Values values = counting(200'000);
    check_random_ranges(*open_table(file_named("long.parquet"), {}), values);

    std::erase_if(values, [](double value) { return static_cast<int>(value) / 4 % 1000 == 0; });
    const auto table = open_table(file_named("long_gaps.parquet"),
                                  {.drop_missing = true, .threads = 3, .id = "id"});
    check_random_ranges(*table, values);
    Names expected;
    for (int row = 0; row < 50'000; ++row)
      expected.push_back((row % 1000 == 0 ? "dropped " : "") + std::to_string(row));
    CHECK((list_rows(*table) == expected));
  }
}

}  // namespace
}  // namespace scfree::io::test
