// A limit on the size of files stands for a full disk.
#include "apps/cli/program.hpp"
#include "reliability/processes.hpp"

namespace scfree::test {
namespace {

class FullDisk : public Shell {
 public:
  /// The command fails with `message`, and the file `earlier` is all that the folder has after it.
  void check_refused(std::string_view arguments, const std::string& earlier,
                     const std::string& message) const {
    write(earlier, "earlier");
    check_fails(
        fmt::format("ulimit -f 2 && TMPDIR=. {} {} --device cpu", scfree_command(), arguments), 1,
        {message, "File too large"});
    CHECK(files() == std::vector{path() / earlier});
    CHECK(read(earlier) == "earlier");
    std::filesystem::remove(path() / earlier);
  }
};

}  // namespace

TEST_CASE_FIXTURE(FullDisk, "an output that has no room is an error, and keeps the earlier file") {
  for (const auto& [arguments, file] :
       {std::pair{"kmeans -k 2 --generate 5000x2 --labels", "labels.csv"},
        {"kmeans -k 2 --generate 5000x2 --plot", "plot.svg"},
        {"sobel --generate 200x200 -o", "edges.npy"},
        {"sobel --generate 200x200 -o", "edges.png"},
        {"euler --generate 16 --max-iterations 1 -o", "flow.vtu"},
        {"moldyn --generate 4 --steps 1 -o", "atoms.xyz"},
        {"pagerank --generate 1000 -o", "ranks.csv"},
        {"pagerank --generate 1000 --iterations 50 --trace", "trace.json"}}) {
    check_refused(fmt::format("{} {}", arguments, file), file,
                  fmt::format("{}: cannot write it", file));
  }
}

TEST_CASE_FIXTURE(FullDisk, "an array that fits neither memory nor the disk is an error") {
  check_refused("kmeans -k 2 --generate 100000x2 --host-memory 64K --labels labels.npy",
                "labels.npy", "set TMPDIR to a folder with room");
}

TEST_CASE_FIXTURE(Shell, "standard output that has no room is an error, however long the text") {
  for (const char* arguments :
       {"--version", "kmeans -k 200 --generate 1000x16 --max-iterations 1 --device cpu --json"}) {
    check_fails(fmt::format("{} {} >/dev/full", scfree_command(), arguments), 1,
                {"cannot write to standard output"});
  }
}

TEST_CASE_FIXTURE(Shell, "an output of many pieces is whole") {
  const auto write_grid = [&](std::string_view arguments) {
    const Outcome outcome =
        run(fmt::format("{} jacobi --steps 0 --device cpu {}", scfree_command(), arguments));
    REQUIRE_MESSAGE(outcome.status == 0, outcome.errors);
  };
  write_grid("--generate 3000x3000 -o first.npy");
  write_grid("first.npy -o second.npy");
  CHECK(std::filesystem::file_size(path() / "first.npy") / (3000 * 3000) == sizeof(float));
  CHECK(run("cmp first.npy second.npy").status == 0);
}

}  // namespace scfree::test
