#include "files.hpp"

namespace scfree::io::test {
namespace {

TEST_CASE("hdf5: the only dataset is found in its group, after a user block") {
  for (const char* const path : {"", "run/points", "/run/points", "alias"}) {
    const Table table = dataset_in("one.h5", path);
    CHECK(table.values == counting(6));
    CHECK(table.holds_f32);
  }
  check_says(dataset_in("one.h5", "run").error,
             R"(no array is named "run"; --dataset takes "run/points")");
  check_says(dataset_in("one.h5", "run/points/x").error, "no array is named");
  check_says(table_in("types.h5").error, "16 arrays; pick one with --dataset");
}

TEST_CASE("hdf5: every type of number, in both byte orders") {
  for (const char* const type : {"f2", ">f2", ">f4", "f8", "i1", ">i4", "u8"})
    CHECK_MESSAGE(dataset_in("types.h5", type).values == counting(6), type);
  CHECK(dataset_in("types.h5", "bool").values == Values{0, 0, 0, 1, 1, 1});
  check_says(dataset_in("types.h5", "complex").error, "complex numbers");
  check_says(dataset_in("types.h5", "words").error, R"("words" holds text)");
  check_says(dataset_in("types.h5", "none").error, "no rows");
}

TEST_CASE("hdf5: what was never written, or cannot be decoded, is told") {
  check_says(dataset_in("types.h5", "unwritten").error, "no value was ever written");
  const Table partly = dataset_in("types.h5", "partly");
  CHECK(partly.values == Values{1, 2, 7, 7});
  check_says(partly.notes, "only 1 of the 2 chunks");
  check_says(dataset_in("types.h5", "lzf").error, R"(the filter 32000 ("lzf"))");
  check_says(dataset_in("types.h5", "tall").error, "more than 4 GiB");
  check_says(load(with_changed_value(contents_of("checked.h5"))).error, "checksum");
  check_cuts_are_refused("one.h5");
}

TEST_CASE("hdf5: other files are never read") {
  for (const char* const path : {"outside", "outside/points", "indirect"})
    check_says(dataset_in("links.h5", path).error, R"(is a link into the file "one.h5")");
  for (const char* const path : {"virtual", "raw"})
    check_says(dataset_in("links.h5", path).error, "takes its values from other");
}

TEST_CASE("hdf5: NetCDF's attributes scale values, and mark the missing") {
  const Table packed = dataset_in("packed.nc", "", true);
  CHECK(packed.values == Values{101, 99, 100});
  check_says(packed.notes, R"(read "t", the only array that is not an axis)");
  check_says(table_in("packed.nc").error, "row 2, column 1 is marked as missing");
  check_says(grid_in(file_named("packed.nc")).error, "cell [1] is marked as missing");
  CHECK(dataset_in("packed.nc", "time").values == counting(4));
  CHECK(dataset_in("unfilled.nc", "", true).values == Values{1, 2});

  const Table missing = dataset_in("attributes.h5", "missing", true);
  CHECK(missing.values == Values{1, 2});
  CHECK(missing.holds_f32);
  CHECK(dataset_in("attributes.h5", "unsigned", true).values == Values{1, 254});
  CHECK(dataset_in("attributes.h5", "range", true).values == Values{50});
  CHECK(dataset_in("attributes.h5", "float_range", true).values == Values{10, 50});
  check_says(dataset_in("attributes.h5", "bad_scale").error, "scale_factor, which is no number");
}

TEST_CASE("hdf5: MATLAB's arrays have MATLAB's shape") {
  for (const char* const name : {"plain", "packed"}) {
    CHECK(dataset_in("matlab.mat", name).values == counting(6));
    CHECK(dataset_in("matlab.mat", name).names.size() == 2);
  }
  for (const char* const file : {"matlab.mat", "types.h5"}) {
    const Grid block = grid_in(file_named(file), open_grid, {}, "block");
    CHECK(block.extents == Extents{2, 3, 4});
    CHECK(block.values == counting(24));
  }
  check_says(dataset_in("matlab.mat", "word").error, R"(MATLAB's class "char")");
  check_says(table_in("matlab.mat").error, R"(--dataset: "block", "packed", "plain", "word")");
}

TEST_CASE("hdf5: the parts of pandas' and AnnData's objects do not pass for arrays") {
  for (const char* const path : {"", "frame", "frame/block0_values"})
    check_says(dataset_in("pandas.h5", path).error, R"("frame" is an object of pandas)");
  check_says(table_in("cells.h5ad").error, R"(--dataset: "X", "obs/kind", "obsm/X_pca")");
  check_says(dataset_in("cells.h5ad", "X/data").error, R"("X" is a sparse matrix)");
  check_says(dataset_in("cells.h5ad", "obs/kind/codes").error, "categorical");
  CHECK(dataset_in("cells.h5ad", "obsm/X_pca").values == counting(6));
}

TEST_CASE("hdf5: records have named columns, and exact ids") {
  const Table table = table_in("records.h5", dropping());
  CHECK(table.names == Names{"mass", "place[0]", "place[1]", "alive"});
  CHECK(table.values == Values{1.5, 1, 2, 1});
  check_says(table.notes, R"(the text columns "name", "code", "kind")");
  check_says(table_in("records.h5").error, R"(row 2, column "mass" is NaN)");
  CHECK(table_in("records.h5", picking("alive,place")).values == Values{1, 1, 2, 0, 3, 4});
  CHECK(table_in("records.h5", picking("place")).holds_f32);

  CHECK(rows_in("records.h5", {.drop_missing = true, .id = "id"}) ==
        Names{"9007199254740993", "dropped -2"});
  CHECK(rows_in("records.h5", {.id = "name"}) == Names{"Zoë", ""});
  CHECK(rows_in("records.h5", {.id = "kind"}) == Names{"bee", "ant"});
  check_says(table_in("records.h5", {.id = "code"}).error, "which is not UTF-8");
  check_says(grid_in(file_named("records.h5")).error, "named columns, not a grid");
}

TEST_CASE("hdf5: threads read any rows of compressed chunks") {
  const Values values = counting(600'000);
  for (const char* const name : {"rows", "matlab", "records"})
    check_random_ranges(*open_table(file_named("long.h5"), {.dataset = name}), values);
  const auto with_ids = open_table(file_named("long.h5"), {.id = "id", .dataset = "records"});
  std::vector<InputRow> rows(2);
  with_ids->list_rows(140'001, rows);
  with_ids->list_rows(3, std::span(rows).first(1));
  CHECK(rows[0].id == "3");
  CHECK(rows[1].id == "140002");
}

}  // namespace
}  // namespace scfree::io::test
