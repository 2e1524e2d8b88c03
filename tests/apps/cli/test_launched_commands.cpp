// The drivers under the launcher that MPIEXEC names, or else mpirun.
#include <set>

#include "tables.hpp"

namespace scfree::test {
namespace {

TEST_CASE_FIXTURE(Shell, "the published answers hold on 1 to 4 ranks and every path" *
                             doctest::skip(lacks_public_data())) {
  const auto solve = [&](int ranks, const char* command, const char* file, std::string_view path) {
    const std::string line = fmt::format("scfree {} {} --json --device {} --cpu-threads {:d}",
                                         command, public_data(file).string(), path, path == "cpu");
    INFO(ranks, " ranks: ", line);
    Json result = run(on_ranks(ranks, line)).json();
    CHECK(result["run"]["ranks"] == ranks);
    std::set<int> working;
    for (const Json& worker : result["run"]["workers"]) {
      if (worker["path"] == path && worker["elements"] > 0)
        working.insert(worker["rank"].get<int>());
    }
    CHECK(working.size() == ranks);
    return result;
  };
  for (const auto& [ranks, path] :
       {std::pair{1, "discrete"}, {2, "cpu"}, {2, "discrete"}, {3, "fused"}, {4, "cpu"}}) {
    check_same(solve(ranks, "pca", "tables/iris.csv", path)["eigenvalues"],
               {4.22824171, 0.24267075, 0.0782095, 0.02383509}, 1e-8);
    const double likelihood =
        solve(ranks, "em -k 2", "tables/faithful.csv", path)["log_likelihood"];
    CHECK(std::abs(likelihood - -1130.264) < 5e-4);
  }
}

TEST_CASE_FIXTURE(Shell, "small inputs that cancel or repeat are right on ranks too") {
  write("far.csv", "20001,20000\n20000,20001\n");
  write("constant.csv", "1,5\n2,5\n3,5\n");
  write("near.csv", "-3.0002\n-2.9998\n2.9998\n3.0002\n");
  write("twice.csv", "0\n0\n1\n1\n");
  std::string accuracy = "10000000.2\n";  // As NIST's NumAcc4 is made.
  for (int i = 0; i < 500; ++i) accuracy += "10000000.1\n10000000.3\n";
  write("accuracy.csv", accuracy);

  for (const auto& [count, path] : {std::pair{2, "fused"}, {3, "discrete"}, {4, "cpu"}}) {
    const auto solve = [&, ranks = count](const char* arguments, const char* device) {
      return run(on_ranks(ranks, fmt::format("scfree {} --json --device {}", arguments, device)))
          .json();
    };
    check_same(solve("pca far.csv --precision f32", path)["eigenvalues"], {1.0, 0.0}, 1e-15);
    CHECK(solve("pca constant.csv --precision f32 --standardize", path)["eigenvalues"] ==
          Json{1, 0});
    check_same(solve("pca accuracy.csv", path)["eigenvalues"], Json::array({0.01}), 1e-9);
    CHECK(solve("kmeans near.csv -k 2 --precision f32", "cpu")["sse"] ==
          doctest::Approx(1.6e-7).scale(0).epsilon(0.01));
    CHECK(solve("kmeans twice.csv -k 3 --tolerance 0", "cpu")["sse"] == 0);
  }
}

TEST_CASE_FIXTURE(Shell, "3 rows on 4 ranks give the answers of one rank") {
  write("data.csv", "x,y\n0,1\n10,3\n1,1\n");
  write("first.csv", "0,0\n-50,-50\n");  // The second cluster starts empty.
  for (const std::string command :
       {"kmeans -k 2 --labels out.csv", "kmeans --init first.csv --labels out.csv",
        "em -k 2 --labels out.csv", "pca --components 1 --scores out.csv"}) {
    const std::string line = fmt::format("scfree {} data.csv --json --plot plot.svg", command);
    const Json expected = run(line).json();
    const std::string output = read("out.csv");
    check_same(run("rm out.csv; " + on_ranks(4, line)).json(), expected, 1e-9);
    CHECK(read("out.csv") == output);
  }
}

TEST_CASE_FIXTURE(Blobs, "labels come out in the file's order, and the trace has every rank") {
  const std::vector<int> blobs = write_blobs("data.bin", 1'500'001, 2);
  for (const char* memory : {"0", "1G"}) {
    const Outcome outcome = run(on_ranks(
        3, fmt::format("scfree kmeans data.bin --raw f32:2 -k 2 --missing drop --labels out.npy "
                       "--trace trace.json --device cpu --host-memory {}",
                       memory)));
    CHECK(occurrences(outcome.output, "2 clusters of 1,500,001 rows") == 1);
    CHECK(labels_follow("out.npy", blobs));
    std::set<int> combining;
    const Json trace = Json::parse(read("trace.json"));
    for (const Json& event : trace["traceEvents"]) {
      if (event["name"] == "combine") combining.insert(event["pid"].get<int>());
    }
    CHECK(combining.size() == 3);
  }
}

TEST_CASE_FIXTURE(Blobs, "each rank reads only its part of a binary file") {
  constexpr int bytes = 48'000'000;
  write_blobs("data.bin", bytes / 8, 2);
  // A shell's count of the bytes read includes those of the children that it has waited for.
  const Outcome outcome = run(on_ranks(
      4,
      "sh -c 'scfree pca data.bin --raw f32:2 --device cpu >/dev/null; grep rchar /proc/$$/io'"));
  std::istringstream counts(outcome.output);
  int ranks = 0;
  for (std::string word; counts >> word; ++ranks) {
    double count = 0;
    counts >> count;
    CHECK(count == doctest::Approx(bytes / 4.0).epsilon(0.2));
  }
  CHECK(ranks == 4);
}

TEST_CASE_FIXTURE(Blobs, "a failure on one rank ends all with its message, once") {
  write_blobs("data.bin", 3000, 2);
  REQUIRE(
      run("printf '\\377\\377\\377\\377' | dd of=data.bin bs=4 seek=5999 conv=notrunc").status ==
      0);
  const auto check_ends = [&](const std::string& command, int status, const std::string& message) {
    const Outcome outcome = run(on_ranks(3, command));
    CHECK(outcome.status == status);
    CHECK_MESSAGE(occurrences(outcome.errors, message) == 1, outcome.errors);
  };
  check_ends("scfree pca data.bin --raw f32:2 --scores out.csv", 2,
             "scfree: rank 2: data.bin: row 3000, column 2 is NaN");
  check_ends("scfree pca --no-such-flag", 2, "scfree: ");
  check_ends("scfree pca --scores no/out.csv", 2, "no/out.csv");
  check_ends("scfree pca -", 2, "standard input");
  check_ends(
      "sh -c '[ ${PMI_RANK:-$OMPI_COMM_WORLD_RANK} = 1 ] && export OCL_ICD_VENDORS=/none "
      "OCL_ICD_FILENAMES=; exec scfree pca --device fused'",
      1, "scfree: rank 1: there is no OpenCL device");
  CHECK(files().size() == 1);
}

TEST_CASE_FIXTURE(Shell,
                  "ranks with files of their own are refused, unless each is to work alone") {
  write("0.csv", "1\n2\n3\n");
  write("1.csv", "10\n20\n30\n");
  const std::string line = "sh -c 'scfree pca ${PMI_RANK:-$OMPI_COMM_WORLD_RANK}.csv --json'";
  check_has(run(on_ranks(2, line)).errors, {"different files", "SCFREE_CLUSTER=alone"});
  check_has(run(on_ranks(2, "env SCFREE_CLUSTER=alone " + line)).output,
            {R"("eigenvalues":[1.0])", R"("eigenvalues":[100.0])"});
}

TEST_CASE_FIXTURE(Shell,
                  "a launcher that MPI does not know is refused, however it tells of ranks") {
  const auto line = [](const char* variables) {
    return fmt::format("{} scfree pca --generate 9x2 --device cpu", variables);
  };
  for (const char* variables : {"PMI_ID=0 MPI_LOCALNRANKS=2", "PMI_ID=1 MPI_LOCALNRANKS=1"})
    check_fails(line(variables), 1, {"started at least 2 ranks, but MPI sees 1"});
  CHECK(run(line("PMI_ID=0 MPI_LOCALNRANKS=1")).status == 0);
}

TEST_CASE_FIXTURE(Shell, "a rank that is bound to one core gets a note") {
  const auto notes = [&](const char* binding) {
    const std::string line = fmt::format("--bind-to {} scfree pca --generate 9x2", binding);
    return occurrences(run(on_ranks(1, line)).errors, "bound a rank to one core");
  };
  CHECK(notes("core") == (sysconf(_SC_NPROCESSORS_ONLN) > 1 ? 1 : 0));
  if (run("nproc").output != "1\n") CHECK(notes("none") == 0);
}

TEST_CASE_FIXTURE(Shell, "no kernel waits for tasks on the master's only core") {
  const std::string line = "--bind-to core scfree pca --generate 9x2 --device discrete --json";
  const Outcome outcome = run(on_ranks(1, line));
  const Json device = outcome.json()["run"]["workers"][1];
  const bool is_bound = occurrences(outcome.errors, "bound a rank to one core") > 0;
  const Json first = run("scfree devices --json").json()["devices"][0];
  CHECK(device["tasks"] > 0);
  if (is_bound && first["type"] == "cpu" && first["name"] == device["name"])
    CHECK(device["transport"] == "launch");
}

TEST_CASE_FIXTURE(Shell, "8 ranks that start on an empty program cache agree, 5 times") {
  write("data.csv", "1\n2\n3\n4\n5\n6\n7\n8\n9\n");
  const std::string line =
      "scfree pca data.csv --json --device discrete --cpu-threads 0 --transport launch "
      "--cache-dir cache";
  REQUIRE(run(line).status == 0);  // The driver's own cache then spares each rank its seconds.
  const std::string entries = run("ls -R cache").output;
  for (int attempt = 0; attempt < 5; ++attempt) {
    CHECK(run("rm -r cache; " + on_ranks(8, line)).json()["eigenvalues"] == Json{7.5});
    CHECK(run("ls -R cache").output == entries);
  }
}

}  // namespace
}  // namespace scfree::test
