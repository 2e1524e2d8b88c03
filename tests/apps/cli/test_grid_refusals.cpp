// What the drivers on grids refuse, and what they warn of.
#include "grids.hpp"

namespace scfree::test {
namespace {

struct BadGrids : Grids {
  /// Also checks that the command leaves no file.
  void check_refused(const std::string& arguments, std::initializer_list<std::string> parts) const {
    const std::size_t before = files().size();
    check_fails(fmt::format("scfree {} --device cpu", arguments), 2, parts);
    CHECK(files().size() == before);
  }

  std::string notes_of(const std::string& arguments) const {
    const Outcome outcome = run(fmt::format("scfree {} --device cpu", arguments));
    CHECK(outcome.status == 0);
    return outcome.errors;
  }
};

TEST_CASE_FIXTURE(BadGrids, "a grid of other dimensions is sent to the command that takes it") {
  write_grid("cube.npy", {2, 2, 2}, Values(8));
  write_grid("line.npy", {8}, Values(8));
  check_refused("jacobi cube.npy", {"cube.npy", "3-D", "2 × 2 × 2", "scfree heat3d"});
  check_refused("sobel cube.npy", {"cube.npy", "scfree heat3d"});
  check_refused("hotspot cube.npy cube.npy", {"cube.npy", "scfree heat3d"});
  check_refused("heat3d spike.csv", {"spike.csv", "2-D", "scfree jacobi"});
  check_refused("jacobi line.npy", {"line.npy", "1-D", "reshape"});
}

TEST_CASE_FIXTURE(BadGrids, "hotspot needs two squares of one size") {
  write("power", "1\n2\n3\n4\n");
  check_refused("hotspot spike.csv power", {"spike.csv has 5 × 5", "power has", "2 × 2"});
  check_refused("hotspot spike.csv", {"spike.csv", "TEMP POWER"});
  check_refused("hotspot --generate 4x5", {"--generate", "square"});
}

TEST_CASE_FIXTURE(BadGrids, "a damaged input is refused with its name, and a reader's notes show") {
  REQUIRE(run("scfree sobel --device cpu -o whole.png && head -c 300 whole.png >cut.png").status ==
          0);
  check_refused("sobel cut.png -o out.npy", {"cut.png"});
  check_refused("jacobi absent.npy", {"absent.npy"});
  write("labelled.csv", "name,x,y\na,1,2\nb,3,4\n");
  check_has(notes_of("sobel labelled.csv"), {"note", "\"name\""});
  write("plain.csv", "1,2\n3,4\n");
  check_has(notes_of("hotspot labelled.csv plain.csv"), {"\"name\""});
  check_has(notes_of("hotspot plain.csv labelled.csv"), {"\"name\""});
}

TEST_CASE_FIXTURE(BadGrids, "a grid's outputs are checked before its input is opened") {
  write("power.csv", "1\n");
  check_refused("jacobi absent.npy -o no/out.npy", {"no/out.npy"});
  check_refused("sobel absent.npy -o out.jpg", {"out.jpg", ".png"});
  check_refused("heat3d absent.npy -o out.png", {"out.png", "3-D", ".vti"});
  check_refused("sobel absent.npy --plot out.png", {"--plot", ".svg"});
  check_refused("jacobi spike.csv -o ./spike.csv", {"is an input"});
  check_refused("hotspot absent.npy power.csv -o power.csv", {"is an input"});
}

TEST_CASE_FIXTURE(BadGrids, "bad usage of a grid command is refused with the flag's name") {
  check_refused("jacobi spike.csv --steps -1", {"--steps"});
  check_refused("jacobi spike.csv --boundary open", {"--boundary", "periodic"});
  check_refused("jacobi spike.csv --generate 5", {"--generate"});
  for (const char* size : {"0", "8x", "x8", "8x-8", "8.5", "8x8x8", "99999999999999999999"})
    check_refused(fmt::format("sobel --generate {}", size), {"--generate", "ROWSxCOLUMNS", size});
  check_refused("heat3d --generate 8x8", {"--generate", "LAYERSx"});
  check_refused("heat3d --generate 4000000000", {"4000000000"});
}

TEST_CASE_FIXTURE(BadGrids, "a picture's flags settle what it leaves open") {
  write("stack.pgm", "P2 1 1 9 4\nP2 1 1 9 7\n");
  check_refused("jacobi stack.pgm", {"3-D", "--page"});
  check_refused("jacobi stack.pgm --page 1 --band 2", {"1 band"});
  check_refused("jacobi stack.pgm --background white", {"--background", "\"white\""});
  CHECK(solve("jacobi stack.pgm --page 2 --steps 0 --background none").second == Values{7});
  CHECK(solve("heat3d stack.pgm --steps 0").second == Values{4, 7});
}

TEST_CASE_FIXTURE(BadGrids, "an unstable scheme gets a note") {
  check_has(notes_of("heat3d --generate 8 --steps 1 --alpha 0.17"), {"unstable", "1/6"});
  CHECK(notes_of("heat3d --generate 8 --steps 1 --alpha 0.166").find("unstable") ==
        std::string::npos);
  check_has(notes_of("hotspot --generate 1386 --steps 0"), {"unstable", "1,385"});
}

TEST_CASE_FIXTURE(BadGrids, "a result that is not finite is refused, and nothing is written") {
  const std::string outputs = " -o out.npy --plot plot.svg --quiet";
  check_refused("heat3d --generate 16 --alpha 1" + outputs, {"overflows f32", "--alpha 1"});
  write("large.csv", "3e38,3e38,3e38\n3e38,0,3e38\n3e38,3e38,3e38\n");
  for (const char* command : {"jacobi", "jacobi --tolerance 1", "sobel", "hotspot large.csv"}) {
    check_refused(fmt::format("{} large.csv --precision f32{}", command, outputs),
                  {"overflows f32", "--precision f64"});
  }
  // Only the change overflows.
  write("change.csv", "0,8e37,0\n8e37,-3e38,8e37\n0,8e37,0\n");
  check_refused("jacobi change.csv --steps 1 --precision f32" + outputs, {"overflows f32"});
}

}  // namespace
}  // namespace scfree::test
