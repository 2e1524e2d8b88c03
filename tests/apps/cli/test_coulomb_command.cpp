// scfree coulomb. The solver's own tests cover the devices.
#include <cmath>
#include <numbers>

#include "program.hpp"

namespace scfree::test {
namespace {

class Charges : public Shell {
 public:
  Charges() { write("pair.txt", "0 0 0 1 2\n0 0 1.5 -2 6\n"); }

  static void check_pair(const nlohmann::json& result) {
    using std::numbers::pi;
    const double energy =
        std::sqrt(4 / pi) + 4 * std::sqrt(12 / pi) - 4 * std::erf(1.5 * std::sqrt(1.5)) / 1.5;
    const double potential = std::erf(std::sqrt(2)) - 2 * std::erf(2.5 * std::sqrt(6)) / 2.5;
    CHECK(std::abs(result["energy"].get<double>() - energy) < 1e-3);
    REQUIRE(result["potentials"].size() == 2);
    CHECK(std::abs(result["potentials"][0].get<double>() - potential) < 1e-3);
    CHECK(result["tree_nodes"] > 8);
    CHECK(result["terms"] > 8);
  }

  static constexpr const char* flags =
      "--order 6 --threshold 1e-4 --probe 0,0,-1 --probe -1,2,3e0 --json";

 private:
  ScopedVariable device_{"SCFREE_DEVICE", "cpu"};
  ScopedVariable threads_{"SCFREE_CPU_THREADS", "1"};
};

TEST_CASE_FIXTURE(Charges, "coulomb gives the energy and each probe's potential") {
  check_pair(run(fmt::format("scfree coulomb pair.txt {}", flags)).json());
  write("saved.csv",
        "\xEF\xBB\xBF"
        "atom;Exponent;x;y;z;q\r\nH;2;0;0;0;1\r\nO;6;0;0;1.5;-2\r\n\r\n");
  check_pair(run(fmt::format("scfree coulomb saved.csv --no-rank-reduction {}", flags)).json());

  const Outcome example = run("scfree coulomb --generate 2 --threshold 1e-3 --plot plane.svg");
  check_has(example.output, {"2 centres", "energy"});
  check_has(example.errors, {"generated example"});
  check_has(read("plane.svg"), {"<svg", "potential"});
}

TEST_CASE_FIXTURE(Charges, "coulomb refuses bad input by cause and place") {
  write("flat.csv", "x,y,z,charge,exponent\n0,0,0,1,2\n\n1,0,0,1,0\n");
  write("narrow.txt", "0 0 0 1\n");
  check_fails("scfree coulomb flat.csv", 2, {"flat.csv:4", "exponent must be positive"});
  check_fails("scfree coulomb narrow.txt", 2, {"narrow.txt", "needs 5"});
  check_fails("scfree coulomb pair.txt --order 0", 2, {"--order", "from 4 to 20"});
  check_fails("scfree coulomb pair.txt --threshold 0", 2, {"--threshold", "from 1e-10 to 0.01"});
  check_fails("scfree coulomb pair.txt --threshold nan", 2, {"--threshold"});
  check_fails("scfree coulomb pair.txt --order 4 --threshold 1e-9", 2, {"--order 4"});
  check_fails("scfree coulomb pair.txt --probe 1,2", 2, {"--probe", "1,2"});
  check_fails("scfree coulomb pair.txt --precision f32", 2, {"--precision", "f64"});
}

TEST_CASE_FIXTURE(Charges, "3 ranks build the tree that one does, and share its tasks" *
                               doctest::test_suite("launched") * doctest::skip()) {
  const std::string line = fmt::format("scfree coulomb pair.txt {}", flags);
  const nlohmann::json spread = run(on_ranks(3, line)).json();
  check_pair(spread);
  CHECK(spread["tree_nodes"] == run(line).json()["tree_nodes"]);
  REQUIRE(spread["run"]["workers"].size() == 3);
  for (const nlohmann::json& worker : spread["run"]["workers"])
    CHECK(worker["elements"] > spread["tasks"].get<long>() / 10);
}

}  // namespace
}  // namespace scfree::test
