#include <zip.h>

#include "files.hpp"
#include "io/binary/binary_table.hpp"

namespace scfree::io::test {
namespace {

using Entries = std::vector<std::pair<std::string, std::string>>;

std::string zipped(const Entries& entries, int method) {
  const ScratchFolder folder;
  zip_t* const archive = zip_open((folder / "z").c_str(), ZIP_CREATE, nullptr);
  for (const auto& [name, bytes] : entries) {
    zip_source_t* const source = zip_source_buffer(archive, bytes.data(), bytes.size(), 0);
    zip_set_file_compression(archive, zip_file_add(archive, name.c_str(), source, 0), method, 1);
  }
  REQUIRE(zip_close(archive) == 0);
  return folder.read("z");
}

TEST_CASE("npz: the only array is read, and one of several is picked by name") {
  const Table only = table_in("one.npz");
  CHECK(only.values == counting(6));
  CHECK(only.names == Names{"column 1", "column 2"});
  CHECK(only.holds_f32);
  CHECK(dataset_in("several.npz", "x").values == counting(6));
  CHECK(dataset_in("several.npz", "fortran").values == counting(6));
  check_says(table_in("several.npz").error,
             R"(5 arrays; pick one with --dataset: "x", "fortran", "block", "words", "none")");
  check_says(dataset_in("one.npz", "y").error, R"(no array is named "y"; --dataset takes "arr_0")");

  const Grid block = grid_in(file_named("several.npz"), open_grid, {}, "block");
  CHECK(block.extents == Extents{2, 3, 4});
  CHECK(block.values == counting(24));
}

TEST_CASE("npz: what is no dense array of numbers is refused by name") {
  check_says(dataset_in("several.npz", "words").error, R"(its type "<U1")");
  check_says(table_in("sparse.npz").error, "sparse matrix of SciPy's");
  check_says(dataset_in("sparse.npz", "data").error, "sparse matrix of SciPy's");
  check_says(table_in("sheet.xlsx").error, "zip archive with no NumPy array");
  check_says(table_in("one.npz", raw("f32:1")).error, "leave out --raw");
}

TEST_CASE("npz: a damaged archive is refused") {
  check_cuts_are_refused("one.npz");
  const std::string array = npy("|u1", "(11,)", "some values");
  check_says(load(with_changed_value(zipped({{"a.npy", array}}, ZIP_CM_STORE))).error, "CRC error");
  std::string deflated = contents_of("several.npz");
  deflated[deflated.find("x.npy") + 40] ^= 1;
  check_says(load(deflated, {.dataset = "x"}).error, "damaged");
  // The bytes that follow an entry are not its own.
  const Entries short_first{{"a.npy", array.substr(0, array.size() - 1)}, {"b.npy", array}};
  check_says(load(zipped(short_first, ZIP_CM_STORE), {.dataset = "a"}).error, "cut short");
  check_says(load(zipped({{"a.npy", array + "x"}}, ZIP_CM_STORE)).error, "longer than the header");
}

TEST_CASE("npz: threads read any rows, stored or deflated") {
  const Values values = counting(600'000);
  const Entries entries{{"notes.txt", "first"},
                        {"a.npy", npy("=f8", "(200000, 3)", bytes_of(values))}};
  const ScratchFolder folder;
  for (const int method : {ZIP_CM_STORE, ZIP_CM_DEFLATE})
    check_random_ranges(*open_table(folder.write("t", zipped(entries, method)), {.threads = 2}),
                        values);
}

TEST_CASE("binary: a table may have no rows, and text is left for another reader") {
  InputFile archive(file_named("several.npz"));
  const auto none = open_binary_table(archive, {.drop_missing = true, .dataset = "none"});
  CHECK(none->rows() == 0);
  CHECK(none->column_names().size() == 2);

  const ScratchFolder folder;
  InputFile text(folder.write("t", "PAR1,PAR2\n1,2\n"));
  CHECK(open_binary_table(text, {}) == nullptr);
  CHECK(text.peek(0, 4) == "PAR1");
}

TEST_CASE("binary: related formats are refused by name") {
  check_says(load("CDF\1 and so on").error, "classic NetCDF; convert it");
  check_says(load("MATLAB 5.0 MAT-file, Platform").error, "save it with -v7.3");
  check_says(load("PARE....PARE").error, "encrypted Parquet");
}

}  // namespace
}  // namespace scfree::io::test
