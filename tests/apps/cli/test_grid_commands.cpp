// The answers of the drivers on grids.
#include <algorithm>
#include <numbers>

#include "grids.hpp"

namespace scfree::test {
namespace {

using doctest::Approx;

TEST_CASE_FIXTURE(Grids, "jacobi spreads a spike, on every path") {
  for (const std::string path : {"cpu", "fused", "discrete"}) {
    const auto [result, values] = solve(fmt::format(
        "jacobi spike.csv --steps 2 --device {} --cpu-threads {:d}", path, path == "cpu"));
    CHECK(values == spread_spike());
    const Json& worker = result["run"]["workers"].back();
    CHECK(worker["path"] == path);
    CHECK(worker["elements"] > 0);
    if (path != "cpu") CHECK(result["run"]["workers"][0]["elements"] == 0);
    Json figures = result;
    figures.erase("run");
    CHECK(figures == Json::parse(R"({"shape": [5, 5], "precision": "f64", "min": 0, "max": 4,
                                     "steps": 2, "residual": 4, "converged": false})"));
  }
  check_has(run("cat spike.csv | scfree jacobi - --steps 2 --device cpu").output,
            {"2 Jacobi steps on 5 × 5 cells in f64", "residual 4,", "from 0 to 4\n"});
}

TEST_CASE_FIXTURE(Grids, "each boundary treats a corner in its own way") {
  write("corner.csv", "8,0,0\n0,0,0\n0,0,0\n");
  const auto step = [&](const std::string& flag) {
    return solve("jacobi corner.csv --steps 1 " + flag).second;
  };
  CHECK(step("") == Values{8, 0, 0, 0, 0, 0, 0, 0, 0});
  CHECK(step("--boundary clamp") == Values{4, 2, 0, 2, 0, 0, 0, 0, 0});
  CHECK(step("--boundary periodic") == Values{0, 2, 2, 2, 0, 0, 2, 0, 0});

  write_grid("rod.npy", {3, 1, 1}, Values{8, 0, 0});
  const std::string heat = "heat3d rod.npy --steps 1 --alpha 0.125 --boundary ";
  CHECK(solve(heat + "fixed").second == Values{8, 0, 0});
  CHECK(solve(heat + "clamp").second == Values{7, 1, 0});
  CHECK(solve(heat + "periodic").second == Values{6, 1, 1});
  check_has(run("scfree heat3d rod.npy --device cpu").errors, {"none changes"});
}

TEST_CASE_FIXTURE(Grids, "jacobi stops at its tolerance, or says that it did not") {
  constexpr int side = 40;
  Values ramp;  // Harmonic, so it is the limit within its own edges.
  Values start;
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      ramp.push_back(row + 2 * column);
      start.push_back(row % (side - 1) == 0 || column % (side - 1) == 0 ? ramp.back() : 0);
    }
  }
  write_grid("edges.npy", {side, side}, start);
  const auto [result, values] = solve("jacobi edges.npy --tolerance 1e-9");
  CHECK(result["converged"] == true);
  CHECK(result["residual"] <= 1e-9);
  CHECK(result["residual"] > 0.5e-9);
  CHECK(greatest_difference(values, ramp) < 1e-6);

  const auto [counted, same] = solve("jacobi edges.npy --steps " + result["steps"].dump());
  CHECK(same == values);
  CHECK(counted["residual"] == result["residual"]);

  const Outcome cut = run("scfree jacobi edges.npy --tolerance 1e-9 --steps 9 --device cpu --json");
  CHECK(cut.json()["steps"] == 9);
  CHECK(cut.json()["converged"] == false);
  check_has(cut.errors, {"did not converge in 9 steps"});
}

TEST_CASE_FIXTURE(Grids, "a sine mode decays under heat3d at its closed-form rate") {
  const auto angle = [](int extent) { return std::numbers::pi / (extent - 1); };
  Values mode;
  for (int cell = 0; cell < 17 * 20 * 23; ++cell) {
    const int layer = cell / (20 * 23);
    const int row = cell / 23 % 20;
    mode.push_back(std::sin(layer * angle(17)) * std::sin(row * angle(20)) *
                   std::sin(cell % 23 * angle(23)));
  }
  write_grid("mode.npy", {17, 20, 23}, mode);
  const double cosines = std::cos(angle(17)) + std::cos(angle(20)) + std::cos(angle(23));
  for (const auto& [flags, steps, alpha] :
       {std::tuple{"", 100, 0.1}, {"--steps 773 --alpha 0.02", 773, 0.02}}) {
    Values expected = mode;
    for (double& value : expected) value *= std::pow(1 + alpha * (2 * cosines - 6), steps);
    const auto [result, values] = solve(fmt::format("heat3d mode.npy {}", flags));
    CHECK(result["steps"] == steps);
    CHECK(result["shape"] == Json{17, 20, 23});
    CHECK(greatest_difference(values, expected) < 1e-12);
  }
}

TEST_CASE_FIXTURE(Grids, "hotspot gives Rodinia's output, which its input is not" *
                             doctest::skip(lacks_public_data())) {
  constexpr double tolerance = 1.1e-3;
  const Values expected =
      values_of(*io::open_square_grid(public_data("hotspot/output_512_2steps.txt"), 1));
  const std::string command =
      fmt::format("hotspot {} {} ", public_data("hotspot/temp_512").string(),
                  public_data("hotspot/power_512").string());
  for (const std::string precision : {"f32", "f64"}) {
    const auto [result, values] =
        solve(fmt::format("{} --steps 2 --precision {}", command, precision));
    CHECK(greatest_difference(values, expected) < tolerance);
    CHECK(result["steps"] == 2);
    CHECK(result["precision"] == precision);
    CHECK(result["max_temperature"] == std::ranges::max(values));
  }
  CHECK(greatest_difference(solve(command + "--steps 0").second, expected) > 10 * tolerance);
}

TEST_CASE_FIXTURE(Grids, "hotspot warms a chip of one cell by its power") {
  write("temp", "80\n");
  write("power", "1000\n");
  const double capacity = 0.5 * 1.75e6 * 0.0005 * 0.016 * 0.016;
  const double found = solve("hotspot temp power --steps 1").first["max_temperature"];
  CHECK(found - 80 == Approx(1000 * 1.4583333e-7 / capacity).scale(0));
}

TEST_CASE_FIXTURE(Grids, "sobel's values are those worked by hand, and its PNG is scaled") {
  write("dot.pgm", "P2 4 3 255\n0 0 0 0\n0 10 0 0\n0 0 0 0\n");
  const double corner = std::sqrt(200.0);
  const auto [result, values] = solve("sobel dot.pgm");
  CHECK(values == Values{corner, 20, corner, 0, 20, 0, 20, 0, corner, 20, corner, 0});
  CHECK(result["max"] == 20);

  write("ramp.csv", "0,1,5\n");  // Gradients of 4, 20 and 16.
  REQUIRE(run("scfree sobel ramp.csv --device cpu --output out.png").status == 0);
  CHECK(read_grid("out.png") == Values{51, 255, 204});
}

TEST_CASE_FIXTURE(Grids, "sobel agrees with a serial loop on a photograph" *
                             doctest::skip(lacks_public_data())) {
  constexpr int side = 512;
  const std::string file = public_data("images/camera.png");
  const Values grey = values_of(*io::open_grid(file, 1));
  Values expected;
  for (int cell = 0; cell < side * side; ++cell) {
    double across = 0;
    double down = 0;
    for (const int i : {-1, 0, 1}) {
      for (const int j : {-1, 0, 1}) {
        const double value = grey.at(std::clamp(cell / side + i, 0, side - 1) * side +
                                     std::clamp(cell % side + j, 0, side - 1));
        across += j * (2 - std::abs(i)) * value;
        down += i * (2 - std::abs(j)) * value;
      }
    }
    expected.push_back(std::hypot(across, down));
  }
  const auto [result, values] = solve("sobel " + file);
  CHECK(greatest_difference(values, expected) < 1e-10);
  CHECK(result["max"].get<double>() == Approx(std::ranges::max(expected)));
}

TEST_CASE_FIXTURE(Grids, "no step leaves a grid as it is, in its own precision") {
  write_grid<float>("flat.npy", {3, 3}, {0.1F, 2, 3, 4, 50, 6, 7, 8, 9});
  write_grid<float>("deep.npy", {1, 1, 2}, {0.1F, 2});
  for (const auto& [command, file] : {std::pair{"jacobi", "flat.npy"},
                                      {"hotspot flat.npy", "flat.npy"},
                                      {"heat3d --boundary clamp", "deep.npy"}}) {
    const Json result = solve(fmt::format("{} {} --steps 0", command, file)).first;
    CHECK(result["steps"] == 0);
    CHECK(result["precision"] == "f32");
    CHECK(read("out.npy") == read(file));
  }
}

TEST_CASE_FIXTURE(Grids, "with no file, each command says that it runs on an example") {
  for (const auto& [arguments, shape] : {std::pair{"jacobi --generate 30x50", Json{30, 50}},
                                         {"heat3d --generate 20", Json{20, 20, 20}},
                                         {"hotspot --generate 200", Json{200, 200}},
                                         {"sobel", Json{512, 512}}}) {
    const std::string command = fmt::format("scfree {} --device cpu --json", arguments);
    const Outcome outcome = run(command + " --trace trace.json");
    check_has(outcome.errors, {"generated example"});
    CHECK(outcome.json()["shape"] == shape);
    CHECK(outcome.json()["precision"] == "f32");
    CHECK(outcome.json()["min"] < outcome.json()["max"]);
    CHECK(!Json::parse(read("trace.json"))["traceEvents"].empty());
    CHECK(run(command + " --quiet").errors.empty());
  }
}

TEST_CASE_FIXTURE(Grids, "a plot samples the middle layer, however many pieces that takes") {
  constexpr int layer_cells = 1100 * 600;
  std::vector<float> layers(3 * layer_cells, 1);
  std::fill_n(layers.begin() + layer_cells, layer_cells, 7);
  write_grid("layers.npy", {3, 1100, 600}, layers);
  solve("heat3d layers.npy --steps 0 --plot plot.svg");
  check_has(read("plot.svg"),
            {"layer 1", "1100 × 600 cells, sampled at 512 × 512", "constant at 7"});
  CHECK((read("out.npy") == read("layers.npy")));
}

}  // namespace
}  // namespace scfree::test
