// The formats as a user meets them: packed, piped, on ranks, and larger than memory.
#include "../../cli/program.hpp"
#include "files.hpp"

namespace scfree::io::test {
namespace {

using scfree::test::on_ranks;
using scfree::test::Shell;

/// Each has the row 4r to 4r + 3 for every r below some count; and that count.
std::vector<std::pair<std::string, int>> counting_tables() {
  const std::string hdf5 = file_named("long.h5").string();
  std::vector<std::pair<std::string, int>> tables{{hdf5 + " --dataset rows", 150'000}};
  if (SCFREE_HAS_PARQUET) tables.emplace_back(file_named("long.parquet").string(), 50'000);
  return tables;
}

void check_pca(const Shell& shell, const std::string& command, double rows) {
  INFO(command);
  const nlohmann::json result = shell.run(command + " --device cpu --json").json();
  CHECK(result["rows"] == rows);
  // Four columns, each with 16 times the variance of 0 to rows - 1.
  CHECK(result["eigenvalues"][0].get<double>() ==
        doctest::Approx(64 * rows * (rows + 1) / 12).epsilon(1e-9));
}

TEST_CASE_FIXTURE(Shell, "commands: a binary file may be gzipped, or come by a pipe") {
  Names names{"one.npz", "one.h5"};
  if (SCFREE_HAS_PARQUET) names.emplace_back("polars.parquet");
  for (const std::string& name : names) {
    for (const char* const source : {"cat", "gzip -c"}) {
      const std::string line = fmt::format("{} {} | scfree pca - --device cpu --json", source,
                                           file_named(name).string());
      CHECK(run(line).json()["eigenvalues"][0].get<double>() == doctest::Approx(8));
    }
  }
}

TEST_CASE_FIXTURE(Shell, "commands: a grid is picked with --dataset") {
  const std::string input = file_named("matlab.mat").string();
  REQUIRE(
      run("scfree heat3d " + input + " --dataset block --steps 0 --device cpu -o out.npy").status ==
      0);
  CHECK(grid_in(*this / "out.npy").values == counting(24));
}

TEST_CASE_FIXTURE(Shell, "commands: a table that does not fit memory is read in every pass") {
  for (const auto& [table, rows] : counting_tables())
    check_pca(*this, "scfree pca --host-memory 1M " + table, rows);
}

TEST_CASE_FIXTURE(Shell, "commands: ranks share the rows and the checks" *
                             doctest::skip(!SCFREE_HAS_MPI)) {
  for (const auto& [table, rows] : counting_tables())
    check_pca(*this, on_ranks(3, "scfree pca --missing drop " + table), rows);

  std::string archive = contents_of("one.npz");
  archive[archive.find("PK\1\2") - 1] ^= 1;
  write("damaged.npz", archive);
  check_says(run(on_ranks(2, "scfree pca damaged.npz --device cpu")).errors, "CRC error");
}

}  // namespace
}  // namespace scfree::io::test
