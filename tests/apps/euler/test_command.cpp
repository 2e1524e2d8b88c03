// `scfree euler`, as a user runs it.
#include <algorithm>

#include "apps/cli/program.hpp"

namespace scfree::test {
namespace {

using Json = nlohmann::json;

/// The unit square as two triangles, of which one runs clockwise.
constexpr std::string_view square = R"(NDIME= 2
NELEM= 2
5 0 1 2
5 0 3 2
NPOIN= 4
0 0
1 0
1 1
0 1
NMARK= 2
MARKER_TAG= floor
MARKER_ELEMS= 1
3 0 1
MARKER_TAG= roof
MARKER_ELEMS= 1
3 2 3
)";

std::string square_with(std::string_view part, std::string_view replacement) {
  return std::string(square).replace(square.find(part), part.size(), replacement);
}

std::string euler(const std::string& arguments) { return "scfree euler --device cpu " + arguments; }

struct Meshes : Shell {
  Meshes() { write("square.su2", square); }

  void check_refuses(const std::string& arguments, std::initializer_list<std::string> parts) const {
    const std::size_t before = files().size();
    check_fails(euler("-o out.csv --plot out.svg " + arguments), 2, parts);
    CHECK(files().size() == before);
  }
};

TEST_CASE_FIXTURE(Meshes, "with no file it solves a generated airfoil, and says so") {
  const Outcome outcome = run(euler("--generate 64 --mach 0.5 --aoa -2 --json"));
  check_has(outcome.errors, {"generated", "64 points"});
  const Json result = outcome.json();
  CHECK(result.at("converged") == true);
  CHECK(result.at("residual") <= 1e-6);
  CHECK(result.at("iterations") > 10);
  // Potential flow gives 0.1206 a degree, and Prandtl and Glauert's rule the rest.
  CHECK(result.at("cl").get<double>() == doctest::Approx(-0.2785).epsilon(0.05).scale(0));
  CHECK(std::abs(result.at("cd").get<double>()) < 0.01);
  CHECK(result.at("nodes") == 64 * 17);
  CHECK(result.at("edges") == 64 * (17 + 16));
  CHECK(result.at("precision") == "f64");
  CHECK(result.at("phase_seconds").at("setup") > 0);
  CHECK(result.at("run").at("ranks") == 1);
}

TEST_CASE_FIXTURE(Meshes, "floats have a tolerance that they reach, and first order more drag") {
  const std::string line = euler("--generate 32 --mach 0.5 --precision f32 --json");
  const Json second = run(line).json();
  CHECK(second.at("precision") == "f32");
  CHECK(second.at("converged") == true);
  CHECK(second.at("residual") > 5e-6);
  CHECK(second.at("residual") <= 1e-5);
  const Json first = run(line + " --order 1 --tolerance 1e-3").json();
  CHECK(first.at("residual") > 5e-4);
  CHECK(first.at("cd") > 2 * second.at("cd").get<double>());
}

TEST_CASE_FIXTURE(Meshes, "a run that is cut short says so, and still writes and draws") {
  const Outcome outcome = run(euler("--generate 32 --max-iterations 5 -o out.vtu --plot out.svg"));
  CHECK(outcome.status == 0);
  check_has(outcome.errors, {"did not converge in 5 iterations", "--max-iterations"});
  check_has(outcome.output,
            {"288 nodes", "stopped after 5 iterations", "CL ", "CD ", "planned in"});
  check_has(read("out.vtu"), {"NumberOfPoints=\"288\"", "\"pressure\"", "</VTKFile>"});
  check_has(read("out.svg"), {"Mach 0.8", "</svg>"});
}

TEST_CASE_FIXTURE(Meshes, "a file with no wall has uniform flow, and a note of its markers") {
  const Outcome outcome = run(euler("square.su2 --mach 0.5 -o out.csv --json"));
  check_has(outcome.errors, {"no --wall", "\"floor\", \"roof\""});
  const Json result = outcome.json();
  CHECK(result.at("volume") == 1);
  CHECK(result.at("converged") == true);
  CHECK(result.at("iterations") == 1);

  std::istringstream lines(read("out.csv"));
  std::string line;
  std::getline(lines, line);
  CHECK(line == "x,y,density,velocity_x,velocity_y,pressure,mach");
  for (const auto& [x, y] : {std::pair{0.0, 0.0}, {1.0, 0.0}, {1.0, 1.0}, {0.0, 1.0}}) {
    std::getline(lines, line);
    const Json row = Json::parse("[" + line + "]");
    const std::vector<double> expected{x, y, 1, 0.5, 0, 1 / 1.4, 0.5};
    for (std::size_t i = 0; i < expected.size(); ++i)
      CHECK(row.at(i).get<double>() == doctest::Approx(expected[i]));
  }
  CHECK_FALSE(std::getline(lines, line));
}

TEST_CASE_FIXTURE(Meshes, "each of several walls counts") {
  const auto lift = [&](const std::string& walls) {
    const Outcome outcome =
        run(euler("square.su2 --aoa 5 --max-iterations 2 --json --wall " + walls));
    CHECK(occurrences(outcome.errors, "no --wall") == 0);
    return outcome.json().at("cl").get<double>();
  };
  CHECK(lift("floor,roof") > std::max(lift("floor"), lift("roof")));
}

TEST_CASE_FIXTURE(Meshes, "both of Gmsh's formats give the published area" *
                              doctest::skip(lacks_public_data())) {
  for (const char* const name : {"mesh/insulated-2.2.msh", "mesh/insulated-4.1.msh"}) {
    const Json result = run(euler(fmt::format("'{}' --json", public_data(name).string()))).json();
    CHECK(result.at("volume").get<double>() == doctest::Approx(27.85436398).epsilon(1e-9));
  }
}

TEST_CASE_FIXTURE(Meshes, "a seam is refused, and merged gives the flow of the whole mesh") {
  std::string seam = square_with("5 0 3 2", "5 4 3 5");
  seam.replace(seam.find("NPOIN= 4"), 8, "NPOIN= 6").insert(seam.find("NMARK"), "0 0\n1 1\n");
  write("seam.su2", seam.replace(seam.rfind("3 2 3"), 5, "3 5 3"));
  check_refuses("seam.su2 --wall floor",
                {"seam.su2", "(0, 0) (1, 1)", "coincident", "--merge-nodes"});
  const std::string flags = " --wall floor --mach 0.5 --aoa -5 --reproducible -o ";
  check_has(run(euler("seam.su2 --merge-nodes" + flags + "merged.csv")).errors, {"4 of 6 nodes"});
  CHECK(run(euler("square.su2" + flags + "whole.csv")).status == 0);
  CHECK(read("merged.csv") == read("whole.csv"));
}

TEST_CASE_FIXTURE(Meshes, "the mesh's offset adds to the angle of attack") {
  write("turned.su2", square_with("NELEM", "AOA_OFFSET= -3\nNELEM"));
  const auto solve = [&](const std::string& arguments) {
    return run(euler(arguments + " --wall floor --max-iterations 3 --reproducible --json")).json();
  };
  const Json turned = solve("turned.su2 --aoa -2");
  CHECK(turned.at("aoa") == -5);
  CHECK(turned.at("cl") == solve("square.su2 --aoa -5").at("cl"));
  CHECK(solve("turned.su2 --aoa -2 --ignore aoa-offset").at("cl") ==
        solve("square.su2 --aoa -2").at("cl"));
}

TEST_CASE_FIXTURE(Meshes, "what the flow cannot have is refused, with the flag that drops it") {
  write("odd.su2", square_with("NELEM", "AOS_OFFSET= 2\nNPERIODIC= 3\nNELEM"));
  check_refuses("odd.su2", {"odd.su2", "AOS_OFFSET", "NPERIODIC", "--ignore sideslip,periodic"});
  CHECK(run(euler("odd.su2 --ignore sideslip,periodic")).status == 0);
  write("inner.su2", square_with("3 2 3", "3 0 2"));
  check_refuses("inner.su2 --wall roof", {"\"roof\"", "--ignore stray-faces"});
  CHECK(run(euler("inner.su2 --wall roof --ignore stray-faces")).status == 0);
  write("latin.su2", square_with("roof", "ar\xeate"));
  check_refuses("latin.su2", {"latin.su2:14", "--encoding"});
  CHECK(run(euler("latin.su2 --encoding latin1 --wall arête")).status == 0);
}

TEST_CASE_FIXTURE(Meshes, "a bad mesh is refused, and leaves no output") {
  check_refuses("square.su2 --wall wing", {"square.su2", "\"wing\"", "\"floor\", \"roof\""});
  write("short.su2", square.substr(0, square.find("1 1")));
  check_refuses("short.su2", {"short.su2:5", "check that the file is complete"});
  write("range.su2", square_with("5 0 3 2", "5 0 9 2"));
  check_refuses("range.su2", {"range.su2:4", "9"});
  write("gap.su2", square_with("1 1", "1 nan"));
  check_refuses("gap.su2", {"gap.su2:8", "nan"});
  check_refuses("missing.su2", {"missing.su2"});
}

TEST_CASE_FIXTURE(Meshes, "bad flags, and a flow that diverges, leave no output") {
  check_refuses("--mach 0", {"Mach number must be positive"});
  check_refuses("--mach nan", {"--mach"});
  check_refuses("--order 3", {"--order"});
  check_refuses("--generate 3", {"16"});
  check_refuses("square.su2 --generate 32", {"not both"});
  check_refuses("square.su2 --wall floor,", {"--wall"});
  check_refuses("--generate 32 --mach 1e200", {"iteration 1", "not finite"});
}

TEST_CASE_FIXTURE(Meshes, "outputs are checked before the mesh is read") {
  check_refuses("missing.su2 -o out.npy", {"out.npy", ".vtu"});
  check_refuses("missing.su2 -o no/out.vtu", {"no/out.vtu"});
  check_refuses("missing.su2 --plot out.png", {"out.png", ".svg"});
}

TEST_SUITE("launched" * doctest::skip()) {
  TEST_CASE_FIXTURE(Meshes, "3 ranks find and write the flow that one does") {
    const std::string line =
        euler("--cpu-threads 1 --aoa 1 --max-iterations 5 --json --plot out.svg -o ");
    const Json several = run(on_ranks(3, line + "several.csv")).json();
    check_has(read("out.svg"), {"</svg>"});
    const Json one = run(line + "one.csv").json();
    CHECK(several.at("run").at("ranks") == 3);
    CHECK(several.at("cl").get<double>() == doctest::Approx(one.at("cl")).epsilon(1e-12));
    CHECK(occurrences(read("one.csv"), "\n") == 1 + one.at("nodes").get<std::size_t>());
    CHECK((read("several.csv") == read("one.csv")));
  }
}

}  // namespace
}  // namespace scfree::test
