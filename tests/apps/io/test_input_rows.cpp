// Outputs line up with the rows of the input, in one file or several.
#include <fmt/format.h>

#include <random>

#include "io/table/table_writer.hpp"
#include "table_fixtures.hpp"

namespace scfree::io::test {
namespace {

/// Random shards, with the rows and values that they hold.
struct RandomShards {
  RandomShards(const ScratchFolder& folder, unsigned seed) {
    std::mt19937 random(seed);
    for (int shard = 0; shard < 5; ++shard) {
      const bool is_swapped = shard > 1 && random() % 2 == 0;
      std::string text = is_swapped ? "y,key,x\n" : "x,key,y\n";
      const unsigned count = shard == 0 || shard == 3 ? 0 : 20 + random() % 4000;
      for (unsigned row = 0; row < count; ++row) text += random_line(random() % 10, is_swapped);
      paths.push_back(folder.write(fmt::format("{}.csv", shard), text));
    }
  }

  std::string random_line(unsigned kind, bool is_swapped) {
    if (kind == 0) return "\n";
    const auto x = static_cast<double>(rows.size());
    rows.push_back({kind <= 2, kind == 1 ? "" : fmt::format("00{}", x)});
    if (kind == 1) return ",,\n";
    if (kind == 2) return fmt::format("NA,00{},1\n", x);
    values.insert(values.end(), {x, -x});
    return fmt::format("{},00{},{}\n", is_swapped ? -x : x, x, is_swapped ? x : -x);
  }

  std::vector<std::string> paths;
  std::vector<InputRow> rows;
  Values values;
};

TEST_CASE("property: shards are one table, whose every data row is listed") {
  for (unsigned seed = 0; seed < 4; ++seed) {
    const ScratchFolder folder;
    const RandomShards shards(folder, seed);
    const auto table = open_shards(shards.paths, {.drop_missing = true, .threads = 2, .id = "key"});
    REQUIRE(table->input_rows() == std::ssize(shards.rows));
    REQUIRE(table->rows() * 2 == std::ssize(shards.values));
    CHECK(table->id_name() == "key");
    for (const std::int64_t share : {0, 1, 2}) {
      const std::int64_t first = table->rows() * share / 3;
      Values tail(shards.values.size() - 2 * first);
      table->read(first, std::span(tail));
      CHECK(std::ranges::equal(tail, std::span(shards.values).subspan(2 * first)));

      std::vector<InputRow> listed(shards.rows.size() - first);
      table->list_rows(first, listed);
      CHECK(std::ranges::equal(listed, std::span(shards.rows).subspan(first),
                               [](const InputRow& a, const InputRow& b) {
                                 return a.is_dropped == b.is_dropped && a.id == b.id;
                               }));
    }
  }
}

TEST_CASE("shards with other columns are refused, and so are those with no row at all") {
  const ScratchFolder folder;
  const auto error = [&](const std::string& first, const std::string& second) {
    try {
      open_shards(Names{folder.write("a", first), folder.write("b", second)}, dropping());
    } catch (const InputError& refusal) {
      return std::string(refusal.what());
    }
    return std::string();
  };
  check_says(error("x,y\n1,2\n", "x,z\n1,2\n"), R"(b: its 2 columns of data are "x", "z")");
  check_says(error("x,y\n1,\n", "x,y\n1,2\n"), "--columns");
  check_says(error("x,y\n", "x,y\n"), "no rows follow the header");
  check_says(error("x,y\n1,NA\n", "x,y\nNA,1\n"), "every row has");
  check_says(error("x,y\n1,2\n", "x,y\n,\n"), "but for empty ones");
  check_says(error("x,y\n1,2\n", "Access Denied\n"), "b:1: no rows follow");
  check_says(error("x\ty\n1,5\t1.234\n", "x\ty\n2\t2.345\n"), "pass --decimal");
  check_says(error("x,y\n1,12%\n", "y,x\n12,1\n"), R"(column "y" has another unit)");
  check_says(error("\xf0,\xf6\n1,2\n", "\xf6,\xf0\n1,2\n"), "--encoding");
  CHECK(error("\xf0,\xf6\n1,2\n", "\xf0,\xf6\n1,2\n").empty());
  CHECK(error("x;y\n1,5;2\n", "x,y\n1.5,2\n").empty());
  CHECK(error("x,y\n1,NA\n", "x,y\n1,2\n").empty());
}

TEST_CASE("a row of empty cells is a row with no values, wherever it stands") {
  const ScratchFolder folder;
  for (const char* text : {"x,y\n,\n1,2\n\n,\n", ",\n1,2\n\n,\n", "x\n\"\"\n1\n\n\"\"\n"}) {
    const auto table = open_table(folder.write("t", text), {});
    CHECK(table->rows() == 1);
    CHECK(table->input_rows() == 3);
  }
}

template <class T>
std::string written(const std::string& file, const Names& names, const std::string& id_name,
                    const std::vector<T>& values) {
  const ScratchFolder folder;
  TableWriter<T> writer(folder / file, names, 3, id_name);
  writer.append(std::vector<InputRow>{{false, "a,b"}, {true, "=c"}, {false, "-007"}}, values);
  writer.commit();
  return folder.read(file);
}

TEST_CASE("a dropped row has the label -1, or empty scores") {
  CHECK(written<int>("t.csv", {"label"}, "id", {4, 5}) == "id,label\n\"a,b\",4\n'=c,-1\n-007,5\n");
  CHECK(written<double>("t.tsv", {"u", "v"}, "", {1, 2, 3, 4}) == "u\tv\n1\t2\n\t\n3\t4\n");
  CHECK(written<double>("t.csv", {"u"}, "", {1, 2}) == "u\n1\n\"\"\n2\n");
  CHECK(written<int>("t.npy", {"label"}, "id", {4, 5}).ends_with(bytes_of<int>({4, -1, 5})));
  CHECK(written<double>("t.npy", {"u"}, "", {1, 2})
            .ends_with(bytes_of<double>({1, not_a_number, 2})));
}

}  // namespace
}  // namespace scfree::io::test
