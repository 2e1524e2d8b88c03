#include <fcntl.h>

#include <array>
#include <cstdlib>

#include "tables.hpp"

namespace scfree::test {
namespace {

using doctest::Approx;

/// Two clusters, with centres (1, 0) and (11, 10) and an SSE of 4.
struct TwoClusters : Shell {
  TwoClusters() {
    write("data.csv", "name,x,y\na,0,0\nb,10,10\nc,2,0\nd,12,10\n");
    write("first.csv", "x,y\n12,12\n0,0\n");
  }

  void check_refused(const std::string& arguments, std::initializer_list<std::string> parts) const {
    check_fails("scfree kmeans " + arguments, 2, parts);
  }
};

TEST_CASE_FIXTURE(TwoClusters, "kmeans keeps the order of given centres, and writes its outputs") {
  const Outcome outcome = run(
      "scfree kmeans data.csv --init first.csv --json --labels labels.csv --centers centres.csv");
  const Json result = outcome.json();
  CHECK(result["rows"] == 4);
  CHECK(result["sse"] == 4);
  CHECK(result["sizes"] == Json{2, 2});
  CHECK(result["centers"] == Json{{11, 10}, {1, 0}});
  CHECK(result["iterations"] == 2);
  CHECK(result["converged"] == true);
  CHECK(result["precision"] == "f64");
  CHECK(read("labels.csv") == "label\n1\n0\n1\n0\n");
  CHECK(read("centres.csv") == "x,y\n11,10\n1,0\n");
  check_has(outcome.errors, {"note", "\"name\""});
}

TEST_CASE_FIXTURE(TwoClusters, "the summary has the centres and each worker's share") {
  const Outcome outcome = run("scfree kmeans data.csv -k 2 --quiet");
  check_has(outcome.output, {"2 clusters of 4 rows", "converged", "SSE 4\n", "11  10", "100.0%"});
  CHECK(outcome.errors.empty());
}

TEST_CASE_FIXTURE(TwoClusters, "the report shows what each path did, and flags beat variables") {
  for (const std::string path : {"fused", "discrete"}) {
    const Json result = run("SCFREE_DEVICE=cpu SCFREE_CPU_THREADS=0 scfree kmeans data.csv "
                            "--init first.csv --json --device=" +
                            path)
                            .json();
    CHECK(result["sse"] == 4);
    const Json& workers = result["run"]["workers"];
    REQUIRE(workers.size() == 2);
    CHECK(workers[0]["tasks"] == 0);
    CHECK(workers[1]["kind"] == "opencl");
    CHECK(workers[1]["path"] == path);
    CHECK(workers[1]["elements"] == 3 * 4);
    if (path == "discrete") CHECK(workers[1]["bytes_copied"] >= 4 * 2 * sizeof(double));
    for (const char* key : {"rank", "name", "transport", "slots", "launches", "busy_seconds"}) {
      CHECK(workers[1].contains(key));
    }
    for (const char* key : {"read", "compile", "compute"}) {
      CHECK(result["run"]["seconds"][key] <= result["run"]["seconds"]["total"]);
    }
  }
}

TEST_CASE_FIXTURE(Shell, "with no file, kmeans finds the example's blobs of unit variance") {
  const Outcome outcome = run("scfree kmeans --generate 40000x5 --json");
  check_has(outcome.errors, {"generated example"});
  CHECK(outcome.json()["precision"] == "f32");
  CHECK(outcome.json()["sse"].get<double>() == Approx(40000 * 5).epsilon(0.02));
}

TEST_CASE_FIXTURE(Shell, "duplicates get a note, and names stay text") {
  write("data.csv", "\"a \"\"b\"\" \t\\\xe9\"\n0\n0\n1\n1\n");
  const Outcome outcome = run("scfree kmeans data.csv -k 3 --tolerance 0 --json");
  check_has(outcome.errors, {"only 2 points are distinct"});
  CHECK(outcome.json()["sse"] == 0);
  CHECK(outcome.json()["columns"] == Json{"a \"b\" \t\\\ufffd"});
  CHECK(run("scfree kmeans data.csv -k 2").output.find('\t') == std::string::npos);
}

TEST_CASE_FIXTURE(Shell,
                  "centres under numeric names read back, and far from 0 show their digits") {
  write("data.csv", ",0,1\n0,1700000000,5\n1,1700000002,5\n2,1700000100,5\n");
  check_has(
      run("cat data.csv | scfree kmeans - -k 2 --init k-means++ --centers centres.csv").output,
      {"1700000001", "1700000100"});
  CHECK(run("scfree kmeans data.csv --init centres.csv --json").json()["sizes"].size() == 2);
}

TEST_CASE_FIXTURE(TwoClusters, "bad input is refused with its cause and place") {
  write("ragged.csv", "x,y\n1,2\n3\n5,6\n");
  write("gap.csv", "x,y\n1,2\n3,\n5,6\n");
  check_refused("absent.csv -k 2", {"absent.csv"});
  check_refused("ragged.csv -k 2", {"ragged.csv:3"});
  check_refused("gap.csv -k 2", {"gap.csv:3", "--missing drop"});
  CHECK(run("scfree kmeans gap.csv -k 2 --missing drop --json").json()["rows"] == 2);
  check_refused("data.csv -k 8", {"8 clusters", "4 rows"});
  check_refused("data.csv -k 3 --init first.csv", {"first.csv", "2 rows", "3 centres"});
  check_refused("data.csv --columns y,x --init first.csv", {"first.csv", "x,y", "y,x"});
  check_refused("data.csv --columns x --init first.csv", {"first.csv", "2 columns"});
}

TEST_CASE_FIXTURE(TwoClusters, "bad usage is refused with the flag's name") {
  check_fails("scfree", 2, {"--help"});
  check_fails("scfree kmean", 2, {"\"kmean\""});
  check_refused("data.csv", {"-k"});
  check_refused("data.csv -k 0", {"-k", "\"0\""});
  check_refused("data.csv -k 2.5", {"-k", "\"2.5\""});
  check_refused("data.csv -k 2 --tolerance nan", {"--tolerance"});
  check_refused("data.csv -k 2 --device gpu", {"--device", "\"gpu\""});
  check_refused("data.csv -k 2 --colour red", {"--colour"});
  check_refused("data.csv -k 2 --generate 10x2", {"--generate"});
  check_refused("--generate 10", {"--generate", "ROWSxCOLUMNS"});
  check_has(run("scfree kmeans --help").output, {"--init", "--cpu-threads"});
}

TEST_CASE_FIXTURE(TwoClusters, "no output replaces an input, and a full disk is a failure") {
  const std::string data = read("data.csv");
  check_refused("data.csv -k 2 --labels ./data.csv", {"is an input"});
  check_refused("data.csv -k 2 --labels out.csv --centers out.csv", {"two outputs"});
  check_refused("data.csv -k 2 --labels absent/out.csv", {"absent"});
  CHECK(read("data.csv") == data);
  CHECK(files().size() == 2);
  check_fails("scfree kmeans data.csv -k 2 --json >/dev/full", 1, {"standard output"});
}

TEST_CASE_FIXTURE(TwoClusters, "with no OpenCL driver, only a path that needs one fails") {
  const std::string no_driver =
      "mkdir -p none; OCL_ICD_FILENAMES= OCL_ICD_VENDORS=$PWD/none scfree ";
  CHECK(run(no_driver + "kmeans data.csv -k 2 --json").json()["sse"] == 4);
  CHECK(run(no_driver + "devices --json").json()["devices"].empty());
  check_fails(no_driver + "kmeans data.csv -k 2 --device fused", 1, {"pocl-opencl-icd"});
}

TEST_CASE_FIXTURE(Shell, "devices lists the CPU and each device's transport") {
  const Json listed = run("scfree devices --json").json();
  CHECK(listed["cpu"]["cores"] >= 1);
  REQUIRE(!listed["devices"].empty());
  const Json& device = listed["devices"][0];
  CHECK(device["index"] == 0);
  check_has(run("scfree devices").output, {device["name"], device["transport"]});
}

TEST_CASE_FIXTURE(TwoClusters, "a terminal gets a progress bar, which is erased at the end") {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  REQUIRE((terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0));
  const std::string command = "TERM=xterm scfree kmeans first.csv -k 2 2>";
  CHECK(run(command + ptsname(terminal)).status == 0);
  std::string shown;
  std::array<char, 256> piece{};
  for (ssize_t count = 0; (count = ::read(terminal, piece.data(), piece.size())) > 0;) {
    shown.append(piece.data(), count);
  }
  close(terminal);
  check_has(shown, {"seeding [####", "iterating ["});
  CHECK(shown.ends_with("\r\x1b[K"));
  CHECK(run(command + "&2").errors.empty());
}

TEST_CASE_FIXTURE(Shell, "binary input takes the data's memory, 8 bytes a row and little more") {
  constexpr long rows = 8'000'000;
  const auto peak_bytes = [&](long count) {
    const Outcome outcome =
        run(fmt::format("seq 99999999 | tr -d '\\n' | head -c {} >data.raw && scfree kmeans "
                        "data.raw --raw f32:3 -k 3 --device cpu "
                        "--max-iterations 2 --labels labels.npy --json",
                        12 * count));
    CHECK(outcome.json()["rows"] == count);
    return outcome.peak_bytes;
  };
  CHECK(peak_bytes(rows) - peak_bytes(10) < rows * (12 * 1.15 + 8));
}

TEST_CASE_FIXTURE(Shell, "the examples print their answers on every path") {
  for (const char* setting :
       {"cpu", "fused SCFREE_CPU_THREADS=0", "discrete SCFREE_CPU_THREADS=0"}) {
    INFO(setting);
    // A square's last digit follows from its root's.
    CHECK(run(fmt::format("SCFREE_DEVICE={} example_histogram", setting)).output ==
          "100000\n200000\n0\n0\n200000\n100000\n200000\n0\n0\n200000\n");
    CHECK(run(fmt::format("SCFREE_DEVICE={} example_kmeans_step", setting)).output == "2\n12\n");
  }
  // A sum over the grid's Fourier modes gives the same crest.
  CHECK(std::stod(run("example_wave").output) == doctest::Approx(0.0211065).epsilon(1e-4));
}

}  // namespace
}  // namespace scfree::test
