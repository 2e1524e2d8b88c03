#include <cmath>
#include <limits>
#include <random>

#include "grid_fixtures.hpp"
#include "io/grid/grid_writer.hpp"

namespace scfree::io::test {
namespace {

using Limits = std::numeric_limits<double>;

/// Writes `values` in pieces of random lengths, 0 among them.
template <class T>
void write_grid(const std::filesystem::path& path, const Extents& extents,
                const std::vector<T>& values, typename GridWriter<T>::Scale scale = {0, 255},
                std::string_view name = "u") {
  std::mt19937 random(values.size());
  GridWriter<T> writer(path, extents, name, scale);
  for (std::span<const T> rest = values; !rest.empty();) {
    const std::size_t count = std::min<std::size_t>(rest.size(), random() % (3 * extents.back()));
    writer.write(rest.first(count));
    rest = rest.subspan(count);
  }
  writer.commit();
}

TEST_CASE_TEMPLATE("a written grid reads back", T, float, double) {
  const ScratchFolder folder;
  std::mt19937 random(1);
  for (int trial = 0; trial < 24; ++trial) {
    const Extents extents = {1 + trial % 4, 1 + trial / 4};
    std::vector<T> values(product(extents));
    std::vector<T> greys(values.size());
    for (T& value : values) {
      value =
          std::ldexp(std::normal_distribution<T>()(random), static_cast<int>(random() % 200) - 100);
    }
    for (T& grey : greys) grey = random() % 256;
    for (const std::string name : {"g.npy", "g.CSV", "g.png"}) {
      const std::vector<T>& written = name == "g.png" || trial % 3 == 0 ? greys : values;
      write_grid(folder / name, extents, written);
      const Grid grid = grid_in<T>(folder / name);
      INFO(name, " ", trial, " ", grid.error);
      CHECK(grid.extents == extents);
      CHECK(grid.values == Values(written.begin(), written.end()));
      CHECK(grid.notes.empty());
    }
  }
  write_grid(folder / "g.npy", {2, 1, 3, 2}, std::vector<T>(12));
  CHECK(grid_in(folder / "g.npy").extents == Extents{2, 1, 3, 2});
  CHECK(grid_in(folder / "g.npy").holds_f32 == std::is_same_v<T, float>);
}

TEST_CASE("a PNG is scaled to fit, whatever its values and scale") {
  const ScratchFolder folder;
  const auto drawn = [&](const Values& values, GridWriter<double>::Scale scale) {
    write_grid(folder / "g.png", {1, std::ssize(values)}, values, scale);
    return grid_in(folder / "g.png").values;
  };
  CHECK(drawn({-9, -1, 0, 1, 4, 9}, {-1, 4}) == Values{0, 0, 51, 102, 255, 255});
  CHECK(drawn({2, 3, 4}, {3, 3}) == Values{0, 0, 255});
  CHECK(drawn({Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()}, {0, 1}) ==
        Values{0, 255, 0});
  CHECK(drawn({Limits::lowest(), 0, Limits::max()}, {Limits::lowest(), Limits::max()}) ==
        Values{0, 128, 255});
  CHECK(drawn({1, Limits::infinity()}, {-Limits::infinity(), Limits::quiet_NaN()}) == Values{0, 0});
}

TEST_CASE("a .csv has a header row, and spells out what is not finite") {
  const ScratchFolder folder;
  write_grid(folder / "g.csv", {2, 2}, Values{0.1, -2, Limits::infinity(), Limits::quiet_NaN()});
  CHECK(folder.read("g.csv") == "x0,x1\n0.1,-2\ninf,nan\n");
}

TEST_CASE("a .vti has x fastest, an escaped name, and its bytes after their count") {
  const ScratchFolder folder;
  write_grid(folder / "g.vti", {2, 3, 4}, counting(24), {}, "a<\"&\né");
  std::string vti = folder.read("g.vti");
  check_says(vti, R"(WholeExtent="0 3 0 2 0 1")");
  check_says(vti, R"(type="Float64" Name="a&#60;&#34;&#38; é")");
  CHECK(vti.ends_with('_' + bytes_of<std::uint64_t>({192}) + bytes_of(counting(24)) +
                      "\n  </AppendedData>\n</VTKFile>\n"));

  write_grid(folder / "g.vti", {2, 3}, std::vector<float>(6));
  vti = folder.read("g.vti");
  check_says(vti, R"(<Piece Extent="0 2 0 1 0 0">)");
  check_says(vti, R"(type="Float32")");
}

TEST_CASE("a grid appears whole or not at all") {
  for (const char* name : {"g.npy", "g.csv", "g.png", "g.vti"}) {
    const ScratchFolder folder;
    const auto path = folder.write(name, "old");
    {
      GridWriter<double> writer(path, Extents{2, 2}, "u", {0, 1});
      writer.write(Values(3));
      CHECK_THROWS_WITH(writer.commit(), doctest::Contains("3 of its 4 cells"));
      CHECK_THROWS_WITH(writer.write(Values(2)), doctest::Contains("more than its 4 cells"));
      CHECK_THROWS_WITH(writer.write(Values(1)), doctest::Contains("a write to it failed"));
    }
    CHECK(folder.read(name) == "old");
    CHECK(folder.files().size() == 1);
  }
}

TEST_CASE("an output is checked before the work") {
  const ScratchFolder folder;
  const auto refuses = [&](const char* name, int dimensions, const char* cause) {
    CHECK_THROWS_WITH_AS(check_grid_output(folder / name, dimensions), doctest::Contains(cause),
                         InputError);
  };
  refuses("g.txt", 2, "end the name in .npy, .png, .vti or .csv");
  refuses("g.png", 3, "cannot hold a 3-D grid; end the name in .npy or .vti");
  refuses("g.csv", 1, "cannot hold a 1-D grid");
  refuses("g.vti", 4, "cannot hold a 4-D grid");
  refuses("none/g.npy", 2, "there is no folder");
  CHECK_NOTHROW(check_grid_output(folder / "g.vti", 3));
  CHECK_THROWS_AS(GridWriter<float>(folder / "g.npy", Extents{2, 0}, "u", {}), Error);
  CHECK_THROWS_AS(GridWriter<float>(folder / "g.png", Extents{1LL << 31, 1}, "u", {}), InputError);
  CHECK(folder.files().empty());
}

}  // namespace
}  // namespace scfree::io::test
