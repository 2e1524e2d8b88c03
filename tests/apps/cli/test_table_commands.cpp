// pca and em as commands, tables that do not fit memory, traces and plots.
#include <map>
#include <numbers>

#include "sanitizer.hpp"
#include "tables.hpp"

namespace scfree::test {
namespace {

using doctest::Approx;

TEST_CASE_FIXTURE(Shell, "pca gives a closed form's components, and writes the scores") {
  // Around (10, 20), 5 each way along (0.6, 0.8) and 1.25 each way across it.
  write("data.csv", "x,y\n13,24\n7,16\n11,19.25\n9,20.75\n");
  const Json result = run("scfree pca data.csv --json --scores scores.csv").json();
  CHECK(result["rows"] == 4);
  check_same(result["mean"], {10.0, 20.0}, 1e-14);
  check_same(result["eigenvalues"], {50.0 / 3, 3.125 / 3}, 1e-14);
  check_same(result["explained_ratio"], {16.0 / 17, 1.0 / 17}, 1e-14);
  check_same(result["components"], {{0.6, 0.8}, {0.8, -0.6}}, 1e-14);
  const Json scores = run("scfree kmeans scores.csv --init scores.csv --json").json();
  CHECK(scores["columns"] == Json{"PC1", "PC2"});
  check_same(scores["centers"], {{5.0, 0.0}, {-5.0, 0.0}, {0.0, 1.25}, {0.0, -1.25}}, 1e-14);

  const Outcome summary = run("scfree pca data.csv --components 1");
  check_has(summary.output, {"1 principal component of 4 rows", "16.6667", "94.1%", "0.8000"});
}

TEST_CASE_FIXTURE(Shell, "em gives a closed form's mixture, with either kind of covariance") {
  write("data.csv", "x,y\n0,0\n2,2\n0,1\n2,1\n");
  const Json full = run("scfree em data.csv -k 1 --regularization 0 --json").json();
  check_same(full["means"], {{1.0, 1.0}}, 1e-12);
  check_same(full["covariances"], Json::parse("[[[1.0, 0.5], [0.5, 0.5]]]"), 1e-12);
  CHECK(full["log_likelihood"] == Approx(-4 * (std::log(std::numbers::pi) + 1)));
  CHECK(full["weights"] == Json{1});
  CHECK(full["converged"] == true);

  const Json diagonal =
      run("scfree em data.csv -k 1 --covariance diag --regularization 1 --json").json();
  check_same(diagonal["covariances"], {{2.0, 1.5}}, 1e-12);
  check_has(run("scfree em data.csv -k 1").output, {"1 Gaussian with full", "1 ± 0.707"});
  write("twice.csv", "0\n0\n1\n1\n");
  check_has(run("scfree em twice.csv -k 3").errors, {"1 Gaussian got no rows"});
}

TEST_CASE_FIXTURE(Shell, "with no file, pca and em run on the example's blobs") {
  const Json fit = run("scfree em --generate 40000x5 --json").json();
  REQUIRE(fit["weights"].size() == 8);
  for (const Json& covariance : fit["covariances"])
    CHECK(covariance[4][4] == Approx(1).epsilon(0.05));
  // The 8 centres span 7 directions, and the rest is their unit noise.
  const Json analysis = run("scfree pca --generate 40000x9 --json").json();
  CHECK(analysis["eigenvalues"][8] == Approx(1).epsilon(0.02));
}

TEST_CASE_FIXTURE(Shell, "pca and em refuse bad usage and input by cause") {
  write("data.csv", "x,y\n0,0\n1,1\n");
  write("gap.csv", "x,y\n0,0\n1,\n2,2\n");
  check_fails("scfree pca data.csv --components 3", 2, {"2 columns", "--components"});
  check_fails("scfree pca gap.csv", 2, {"gap.csv:3", "--missing drop"});
  check_fails("scfree pca data.csv --scores data.csv", 2, {"is an input"});
  check_fails("scfree pca data.csv --plot scree.png", 2, {"--plot", ".svg"});
  check_fails("scfree pca data.csv --trace no/trace.json", 2, {"no/trace.json"});
  check_fails("scfree em data.csv", 2, {"-k"});
  check_fails("scfree em data.csv -k 3", 2, {"2 rows"});
  check_fails("scfree em data.csv -k 1 --covariance tied", 2, {"full or diag"});
  check_fails("scfree em data.csv -k 2 --regularization 0 --labels l.csv", 2, {"singular"});
  CHECK(files().size() == 2);
}

TEST_CASE_FIXTURE(Blobs, "a file of four times the process's memory gives the same answers" *
                             doctest::skip(has_address_sanitizer())) {
  constexpr long cap = 100 << 20;
  const std::vector<int> blobs = write_blobs("data.bin", 4 * cap / 16, 4);
  for (const std::string command : {"kmeans -k 2 --labels out.npy", "em -k 2 --labels out.npy",
                                    "pca --components 1 --scores out.npy"}) {
    INFO(command);
    const std::string line =
        fmt::format("scfree {} data.bin --raw f32:4 --json --cpu-threads 2", command);
    const Json expected = run(line + " --device cpu").json();
    const std::string output = read("out.npy");
    const Outcome capped = run(fmt::format("rm out.npy; ulimit -{} {}; {}",
                                           command.starts_with("em") ? 'd' : 'v', cap >> 10, line));
    check_same(capped.json(), expected, 2e-3);
    check_has(capped.errors, {"does not fit memory"});
    CHECK(read("out.npy").size() == output.size());
    if (!command.starts_with("pca")) CHECK(labels_follow("out.npy", blobs));
  }
}

TEST_CASE_FIXTURE(Blobs,
                  "a device with room for a tenth of a streamed file gives the same answers") {
  const std::vector<int> blobs = write_blobs("data.bin", 500'000, 2);
  write("first.csv", "0,0\n90,90\n");
  for (const std::string command : {"pca", "kmeans --init first.csv --labels out.npy"}) {
    const std::string line = fmt::format("scfree {} data.bin --raw f32:2 --json", command);
    const Json expected = run(line + " --device cpu").json();
    for (const char* workers : {"discrete --cpu-threads 0", "fused --cpu-threads 1"}) {
      const Json found =
          run(fmt::format("{} --device-memory 400000 --host-memory 0 --device {}", line, workers))
              .json();
      check_same(found, expected, 2e-3);  // A few ulps of the greater eigenvalue, 5,000.
      CHECK(total_of(found, "opencl", "bytes_copied") > 0);
    }
  }
  CHECK(labels_follow("out.npy", blobs));
}

TEST_CASE_FIXTURE(Shell, "a limit that is too tight for a driver is named, and loads none" *
                             doctest::skip(has_address_sanitizer())) {
  check_has(run("ulimit -d 90000; scfree pca --cpu-threads 1 --scheduler static-even").errors,
            {"did not look for GPUs"});
  check_fails("ulimit -d 90000; scfree pca --device discrete", 1, {"ulimit", "use only the CPU"});
}

TEST_CASE_FIXTURE(Shell, "a limit that is too tight for PoCL's threads or compiler is named" *
                             doctest::skip(has_address_sanitizer())) {
  if (run("scfree devices --json").json()["devices"][0]["type"] != "cpu") return;
  for (const auto& [kibibytes, threads] : {std::pair{560'000, 2}, {700'000, 2}, {800'000, 16}}) {
    check_fails(fmt::format("ulimit -v {}; POCL_MAX_PTHREAD_COUNT={} scfree jacobi --generate 64 "
                            "--device discrete --cache-dir empty",
                            kibibytes, threads),
                1, {"more than ulimit leaves"});
  }
}

TEST_CASE_FIXTURE(Blobs, "a bad value in a streamed file is named by its place") {
  write_blobs("data.bin", 100'000, 2);
  REQUIRE(
      run("printf '\\377\\377\\377\\377' | dd of=data.bin bs=4 seek=150001 conv=notrunc").status ==
      0);
  check_fails("scfree pca data.bin --raw f32:2 --host-memory 0", 2, {"row 75001, column 2 is NaN"});
}

TEST_CASE_FIXTURE(Blobs, "a trace has a lane for each slot, with every element and every copy") {
  write_blobs("data.bin", 500'000, 2);
  const Json result = run("scfree pca data.bin --raw f32:2 --json --trace trace.json "
                          "--device discrete --cpu-threads 2 --scheduler static-even")
                          .json();
  std::map<int, std::string> lanes;
  std::map<int, double> ends;
  std::map<std::string, double> amounts;
  const Json trace = Json::parse(read("trace.json"));
  for (const Json& event : trace["traceEvents"]) {
    if (event["name"] == "thread_name") lanes[event["tid"]] = event["args"]["name"];
    if (event["ph"] != "X") continue;
    CHECK(event["ts"] >= ends[event["tid"]] - 1e-4);
    ends[event["tid"]] = event["ts"].get<double>() + event["dur"].get<double>();
    const std::string& lane = lanes.at(event["tid"]);
    const char* kind = lane.starts_with("CPU slot")              ? "cpu"
                       : lane.find(" slot") != std::string::npos ? "device"
                       : lane.ends_with("copies")                ? "copies"
                                                                 : "other";
    amounts[kind] += event["args"].front().get<double>();
  }
  CHECK(amounts["cpu"] == total_of(result, "cpu", "elements"));
  CHECK(amounts["device"] == total_of(result, "opencl", "elements"));
  CHECK(amounts["device"] == Approx(250'000).epsilon(0.01));
  CHECK(amounts["copies"] == total_of(result, "opencl", "bytes_copied"));
}

TEST_CASE_FIXTURE(Shell, "each driver draws its result, and names stay text") {
  write("a&b.csv", "<x>,y\n0,0\n1,0\n0,2\n10,10\n12,10\n10,11\n");
  for (const char* command : {"kmeans -k 2", "em -k 2", "pca"}) {
    REQUIRE(run(fmt::format("scfree {} 'a&b.csv' --plot plot.svg", command)).status == 0);
    check_has(read("plot.svg"), {"<svg", "a&amp;b.csv", "6 rows", "</svg>"});
  }
  REQUIRE(run("scfree em -k 2 'a&b.csv' --plot plot.svg").status == 0);
  check_has(read("plot.svg"), {"&lt;x&gt;", "1: weight 0.5"});
  REQUIRE(run("scfree kmeans --generate 9000x5 --plot plot.svg").status == 0);
  check_has(read("plot.svg"), {"principal component 2", "4,000 rows shown"});
}

TEST_CASE_FIXTURE(Shell, "a small job loads neither an OpenCL driver nor MPI") {
  write("data.csv", "x,y\n0,0\n2,2\n0,1\n2,1\n");
  const auto loaded = [&](const char* flags) {
    return run(fmt::format("LD_DEBUG=files scfree em data.csv -k 2 {}", flags)).errors;
  };
  CHECK(loaded("").find("dynamically loaded") == std::string::npos);
  CHECK(loaded("").find("libmpi") == std::string::npos);
  check_has(loaded("--scheduler static-even"), {"dynamically loaded"});
}

}  // namespace
}  // namespace scfree::test
