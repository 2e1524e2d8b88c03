// scfree moldyn and scfree pagerank. The solvers' own tests cover the devices.
#include <cmath>
#include <cstdint>
#include <filesystem>

#include "apps/plot/svg_reading.hpp"
#include "io/atoms/particles.hpp"
#include "program.hpp"

namespace scfree::test {
namespace {

using Json = nlohmann::json;

doctest::Approx near(double value, double tolerance = 1e-12) {
  return doctest::Approx(value).epsilon(tolerance);
}

class Irregular : public Shell {
 public:
  Irregular() {
    write("pair.xyz", "2\n\nAr -0.5 1 1\nAr 20.5 1 1\n");
    write("moving.xyz",
          "1\nLattice=\"6 0 0 0 7 0 0 0 8\" Properties=species:S:1:pos:R:3:velo:R:3\n"
          "Kr 17 1 1 4 0 -2\n");
    write("star.txt", "# from to\n9007199254740993 18446744073709551615\n9007199254740993 5\n");
  }

  void check_refused(const std::string& command, const std::string& output,
                     std::initializer_list<std::string> parts) const {
    const std::size_t before = files().size();
    check_fails(fmt::format("scfree {} -o {} --plot plot.svg", command, output), 2, parts);
    CHECK(files().size() == before);
  }

 private:
  ScopedVariable device_{"SCFREE_DEVICE", "cpu"};
  ScopedVariable threads_{"SCFREE_CPU_THREADS", "1"};
};

TEST_CASE_FIXTURE(Irregular, "moldyn says when the energy runs away") {
  write("close.xyz", "2\n\nAr 0 0 0\nAr 0.58 0 0\n");
  check_has(run("scfree moldyn close.xyz --box 10 --steps 3").errors, {"energy rose", "--dt"});
  const Outcome calm = run("scfree moldyn --generate 4 --temperature 1.44 --steps 100");
  CHECK(occurrences(calm.errors, "energy rose") == 0);
}

TEST_CASE_FIXTURE(Irregular, "moldyn only evaluates a file, unless it is asked for steps") {
  // Through the box's face they are 1 apart, where the energy is 0 and the force 24.
  const Outcome outcome = run("scfree moldyn pair.xyz --box 10,6,5 --json --plot atoms.svg");
  const Json result = outcome.json();
  CHECK(outcome.errors.empty());
  CHECK(result["atoms"] == 2);
  CHECK(result["box"] == Json{10, 6, 5});
  CHECK(result["precision"] == "f64");
  for (const char* key : {"steps", "potential_energy", "kinetic_energy", "energy_drift"})
    CHECK_MESSAGE(result[key] == 0, std::string(key));
  CHECK(result["virial"] == 24);
  CHECK(result["pressure"] == near(24.0 / 900));
  CHECK(result["phase_seconds"]["setup"] > 0);
  CHECK(result["phase_seconds"]["setup"] <= result["run"]["seconds"]["compute"]);

  const std::string svg = read("atoms.svg");
  const std::vector<plot::Element> atoms = plot::elements(svg, "atom");
  REQUIRE(atoms.size() == 2);
  CHECK(plot::Ruler(svg, "x").reads(std::max(atoms[0]["cx"], atoms[1]["cx"]), 9.5));
  CHECK(plot::Ruler(svg, "y").reads(atoms[0]["cy"], 1));
  check_has(run("scfree moldyn pair.xyz --box 10").output, {"2 atoms", "virial", "24", "set-up"});
}

TEST_CASE_FIXTURE(Irregular, "moldyn writes unwrapped positions, velocities and species") {
  const Json result =
      run("scfree moldyn moving.xyz --steps 45 --dt 0.125 -o out.xyz --json").json();
  CHECK(result["kinetic_energy"] == 10);
  const io::Atoms atoms = io::read_atoms(*this / "out.xyz");
  CHECK(atoms.positions == std::vector<double>{39.5, 1, -10.25});
  CHECK(atoms.velocities == std::vector<double>{4, 0, -2});
  CHECK(atoms.species_names == std::vector<std::string>{"Kr"});
  CHECK(atoms.box == std::array<double, 3>{6, 7, 8});

  const Outcome stopped = run("scfree moldyn moving.xyz --box 9 --temperature 0 --json");
  CHECK(stopped.json()["box"] == Json{9, 9, 9});
  CHECK(stopped.json()["kinetic_energy"] == 0);
  check_has(stopped.errors, {"replaces the file's velocities"});
}

TEST_CASE_FIXTURE(Irregular, "moldyn's example is a lattice, which by default melts") {
  const Outcome lattice = run("scfree moldyn --generate 3 --steps 0 --json");
  check_has(lattice.errors, {"generated example"});
  CHECK(lattice.json()["kinetic_energy"] == 0);
  CHECK(lattice.json()["potential_energy"] == near(108 * -6.7733681, 1e-8));
  const std::string warm = "scfree moldyn --generate 3 --temperature 2 --json ";
  CHECK(run(warm + "--steps 0 --precision f32").json()["temperature"] == near(2, 1e-6));
  CHECK(run(warm + "--steps 5").json()["virial"] !=
        run(warm + "--steps 5 --seed 1").json()["virial"]);

  const Json melt = run("scfree moldyn --generate 3 --json -o out.xyz --plot melt.svg").json();
  const double first = 108 * -6.7733681 + 1.5 * 107 * 1.44;
  const double kinetic = melt["kinetic_energy"];
  const double potential = melt["potential_energy"];
  CHECK(melt["steps"] == 200);
  CHECK(melt["energy_drift"] == near((kinetic + potential - first) / -first, 1e-7));
  CHECK(run("scfree moldyn out.xyz --json").json()["total_energy"] == near(kinetic + potential));

  const std::string svg = read("melt.svg");
  for (const auto& [name, last] :
       {std::pair{"kinetic", kinetic}, {"potential", potential}, {"total", kinetic + potential}}) {
    const std::vector<plot::Point> line = plot::elements(svg, name).at(0).pairs("points");
    REQUIRE(line.size() == 201);
    CHECK(plot::Ruler(svg, "x").reads(line.back().x, 1));
    CHECK(plot::Ruler(svg, "y").reads(line.back().y, last / 108));
  }
}

TEST_CASE_FIXTURE(Irregular, "moldyn refuses bad input, and writes nothing") {
  write("tilted.xyz", "1\nLattice=\"6 0 0 1 6 0 0 0 6\"\nAr 0 0 0\n");
  check_refused("moldyn tilted.xyz", "out.xyz", {"tilted.xyz:2", "triclinic"});
  check_refused("moldyn pair.xyz", "out.xyz", {"pair.xyz", "--box"});
  for (const std::string box : {"10,10", "10,", "0", "-6", "inf", "6x6x6", "6,6,6,6"})
    check_refused("moldyn pair.xyz --box=" + box, "out.xyz", {"--box", box});
  check_refused("moldyn pair.xyz --box 7", "out.xyz", {"atoms 1 and 2"});
  check_refused("moldyn --generate 1", "out.xyz", {"box", "1.6796"});
  check_refused("moldyn --generate 3 --dt 0.1", "out.xyz", {"unstable"});
  check_refused("moldyn --dt 0", "out.xyz", {"--dt"});
  check_refused("moldyn --cutoff 0", "out.xyz", {"--cutoff"});
  check_refused("moldyn pair.xyz --generate 3", "out.xyz", {"not both"});
  // These would fail later for another reason, so the outputs are checked first.
  check_refused("moldyn pair.xyz", "out.csv", {"out.csv", ".xyz"});
  check_refused("moldyn pair.xyz", "no/out.xyz", {"no/out.xyz"});
  check_refused("moldyn pair.xyz", "pair.xyz", {"is an input"});
}

TEST_CASE_FIXTURE(Irregular, "pagerank keeps sparse 64-bit ids, and orders ties by id") {
  const std::string line = "scfree pagerank star.txt --damping 0.75 --iterations 1 ";
  const Outcome outcome = run(line + "--json -o out.csv --plot ranks.svg");
  const Json result = outcome.json();
  CHECK(outcome.errors.empty());
  CHECK(result["vertices"] == 3);
  CHECK(result["edges"] == 2);
  CHECK(result["iterations"] == 1);
  CHECK(result["residual"] == near(1.0 / 6));
  CHECK(result["phase_seconds"]["setup"] > 0);
  REQUIRE(result["top"].size() == 3);
  const std::array<std::string, 3> ids{"5", "18446744073709551615", "9007199254740993"};
  for (std::size_t place = 0; place < ids.size(); ++place) {
    CHECK(result["top"][place]["vertex"].dump() == ids[place]);
    CHECK(result["top"][place]["rank"] == near(place < 2 ? 0.375 : 0.25));
  }
  check_has(read("out.csv"),
            {"vertex,rank\n5,0.37", "\n9007199254740993,0.2", "\n18446744073709551615,0.37"});
  check_has(run(line).output, {"3 vertices and 2 edges", "18446744073709551615", "0.375"});
  CHECK(run(line + "--json --top 1").json()["top"] == Json::array({result["top"][0]}));

  const std::string svg = read("ranks.svg");
  const std::vector<plot::Element> marks = plot::elements(svg, "top");
  REQUIRE(marks.size() == 3);
  CHECK(marks[0]["cy"] < marks[2]["cy"]);
  check_has(svg, {">5: 0.375<", ">18446744073709551615"});
}

TEST_CASE_FIXTURE(Irregular, "pagerank adds reverse edges, and vertices without any") {
  write("all.txt", "5\n6\n9007199254740993\n18446744073709551615\n");
  const Json result = run("scfree pagerank star.txt --undirected --vertices all.txt --json").json();
  CHECK(result["vertices"] == 4);
  CHECK(result["edges"] == 4);
  CHECK(result["top"][0]["vertex"].dump() == "9007199254740993");
  CHECK(result["top"][3]["vertex"] == 6);
  CHECK(result["top"][3]["rank"] == near(0.15 / 3.15, 1e-6));
}

TEST_CASE_FIXTURE(Irregular, "pagerank stops at the tolerance, or after the iterations") {
  const std::string line = "scfree pagerank --generate 1000 --json ";
  const Outcome usual = run(line + "--precision f32");
  check_has(usual.errors, {"generated example"});
  CHECK(usual.json()["vertices"] == 1024);
  CHECK(usual.json()["top"].size() == 10);
  CHECK(usual.json()["converged"] == true);
  CHECK(usual.json()["residual"] <= 1e-6);
  CHECK(run(line + "--iterations 90").json()["iterations"] == 90);
  CHECK(run(line + "--iterations 90 --tolerance 0.01").json()["iterations"] <
        usual.json()["iterations"]);

  CHECK(run(line + "--max-iterations 90").json()["iterations"] < 90);
  CHECK(run(line + "--max-iterations 3").json()["converged"] == false);

  const Outcome cut = run(line + "--iterations 2 --tolerance 1e-9");
  CHECK(cut.json()["iterations"] == 2);
  CHECK(cut.json()["converged"] == false);
  check_has(cut.errors, {"did not converge in 2 iterations"});
}

TEST_CASE_FIXTURE(Irregular, "pagerank refuses bad input, and writes nothing") {
  write("names.txt", "1 2\n2 three\n");
  write("few.csv", "5\n");
  check_refused("pagerank names.txt", "out.csv", {"names.txt:2"});
  check_refused("pagerank absent.txt", "out.csv", {"absent.txt"});
  check_refused("pagerank star.txt --vertices few.csv", "out.csv", {"few.csv"});
  check_refused("pagerank star.txt --damping 1.5", "out.csv", {"--damping", "1.5"});
  check_refused("pagerank --generate 2000000000", "out.csv", {"scale", "31"});
  check_refused("pagerank --iterations 2 --max-iterations 3", "out.csv", {"not both"});
  check_refused("pagerank --undirected", "out.csv", {"--undirected"});
  check_refused("pagerank names.txt", "out.npy", {"out.npy", ".csv"});
  check_refused("pagerank star.txt --vertices few.csv", "few.csv", {"is an input"});
}

TEST_SUITE("launched" * doctest::skip()) {
  TEST_CASE_FIXTURE(Irregular, "4 ranks write what one does, for 2 atoms or 3 vertices") {
    for (const auto& [arguments, output] :
         {std::pair{"moldyn pair.xyz --box 10 --steps 30", "out.xyz"},
          {"moldyn pair.xyz --box 10", "out.xyz"},
          {"pagerank star.txt --iterations 3", "out.csv"}}) {
      const std::string line =
          fmt::format("scfree {} --json --plot plot.svg -o {}", arguments, output);
      INFO(line);
      const auto results = [&, name = output](const std::string& command, int ranks) {
        Json result = run(command).json();
        CHECK(result["run"]["ranks"] == ranks);
        for (const char* key : {"run", "phase_seconds"}) result.erase(key);
        const std::string bytes = result.dump() + read(name) + read("plot.svg");
        CHECK(std::filesystem::remove(*this / name));
        CHECK(std::filesystem::remove(*this / "plot.svg"));
        return bytes;
      };
      CHECK(results(on_ranks(4, line), 4) == results(line, 1));
    }
  }

  TEST_CASE_FIXTURE(Irregular, "unstable motion ends every rank, with one message") {
    const Outcome outcome = run(on_ranks(3, "scfree moldyn --generate 4 --dt 0.1 -o out.xyz"));
    CHECK(outcome.status == 2);
    CHECK_MESSAGE(occurrences(outcome.errors, "unstable") == 1, outcome.errors);
    CHECK(!std::filesystem::exists(*this / "out.xyz"));
  }
}

}  // namespace
}  // namespace scfree::test
