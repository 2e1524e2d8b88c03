// The command, on a driver whose calls fail.
#include "apps/cli/program.hpp"
#include "reliability/processes.hpp"

namespace scfree::test {

TEST_CASE_FIXTURE(Shell, "a command that loses its device warns once, and writes the same bytes") {
  const std::string jacobi =
      fmt::format("{} jacobi --generate 300x200 --steps 200 --json", scfree_command());
  const std::string faulty = fmt::format(
      "{} LD_PRELOAD='{}' FAULTY_CALL=150 FAULTY_FOR_GOOD=1 {} --device discrete "
      "--scheduler static-even -o after.npy",
      allow_preloading, built("../faults/libscfree_faulty_driver.so"), jacobi);
  run(jacobi + " --device cpu -o expected.npy").json();

  check_fails(faulty + " --cpu-threads 0", 1, {"no worker is left"});
  CHECK(files().size() == 1);

  const Outcome outcome = run(faulty + " --cpu-threads 1");
  const nlohmann::json figures = outcome.json()["run"];
  CHECK(occurrences(outcome.errors, "goes on without it") == 1);
  CHECK(figures["workers"][1]["tasks"] > 0);
  CHECK(figures["checkpoints"] > 0);
  CHECK((read("after.npy") == read("expected.npy")));
}

}  // namespace scfree::test
