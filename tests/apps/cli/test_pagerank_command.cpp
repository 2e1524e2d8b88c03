// scfree pagerank on weights, names and the flags that settle a file. The ranks are NetworkX's.
#include <map>

#include "program.hpp"

namespace scfree::test {
namespace {

using Ranks = std::map<std::string, double>;

class Pagerank : public Shell {
 public:
  /// Vertices are as the JSON spells them.
  void check_ranks(std::string_view text, std::string_view flags, const Ranks& expected) const {
    INFO(text, flags);
    write("graph", text);
    const nlohmann::json top =
        run(fmt::format("scfree pagerank graph --tolerance 1e-10 --json {}", flags)).json()["top"];
    REQUIRE(top.size() == expected.size());
    for (const nlohmann::json& entry : top) {
      CHECK(std::abs(entry["rank"].get<double>() - expected.at(entry["vertex"].dump())) < 1e-6);
    }
  }

 private:
  ScopedVariable device_{"SCFREE_DEVICE", "cpu"};
  ScopedVariable threads_{"SCFREE_CPU_THREADS", "1"};
};

TEST_CASE_FIXTURE(Pagerank, "pagerank uses weights, unless it is told not to") {
  const Ranks weighted{{"1", 0.486486}, {"2", 0.054135}, {"3", 0.459378}};
  const std::string text = "source,target,weight\n1,2,1\n1,3,99\n2,1,1\n3,1,1\n";
  check_ranks(text, "", weighted);
  CHECK(run("scfree pagerank graph --json").json()["weighted"] == true);
  check_has(run("scfree pagerank graph").output, {"4 weighted edges"});
  check_ranks(text, "--unweighted", {{"1", 0.486486}, {"2", 0.256757}, {"3", 0.256757}});
  check_ranks("Calls\n0:1:2\n0,01:1:2\n0,99:1:3\n1:2:1\n1:3:1\n",
              "--skip 1 --header yes --separator : --decimal , --columns 2,3,1", weighted);
}

TEST_CASE_FIXTURE(Pagerank, "pagerank takes repeats, loops and weights of 0 as a multigraph") {
  const std::string text = "1 2 2\n1 2 1\n1 3 .5\n2 2 4\n2 4 1\n3 1 0\n4 1 7\n5 4 3\n";
  check_ranks(
      text, "--weighted",
      {{"1", 0.1834587}, {"2", 0.5449067}, {"3", 0.0629845}, {"4", 0.1679428}, {"5", 0.0407074}});
  check_ranks(
      text, "--weighted --undirected",
      {{"1", 0.3100795}, {"2", 0.2258524}, {"3", 0.0425508}, {"4", 0.3178369}, {"5", 0.1036804}});
}

TEST_CASE_FIXTURE(Pagerank, "pagerank follows what a file says of its kind") {
  const std::string symmetric = "% sym unweighted\n% 2 3 3\n1 2\n1 3\n";
  check_ranks(symmetric, "", {{"1", 0.486486}, {"2", 0.256757}, {"3", 0.256757}});
  check_ranks(symmetric, "--directed", {{"1", 0.259740}, {"2", 0.370130}, {"3", 0.370130}});
  const Ranks sides{{"\"left:1\"", 0.324561},
                    {"\"left:2\"", 0.175439},
                    {"\"right:1\"", 0.175439},
                    {"\"right:2\"", 0.324561}};
  check_ranks("% bip unweighted\n% 3 2 2\n1 1\n1 2\n2 2\n", "", sides);
  check_ranks("1 1\n1 2\n2 2\n", "--bipartite", sides);
  check_ranks("0,1,1,0\n1,0,0,1\n1,0,0,1\n0,0,1,0\n", "--format adjacency-matrix",
              {{"1", 0.25}, {"2", 0.14375}, {"3", 0.35625}, {"4", 0.25}});
  check_fails("scfree pagerank graph", 2, {"graph:1", "--format adjacency-matrix"});
}

TEST_CASE_FIXTURE(Pagerank, "pagerank shows names in its report, its file and its picture") {
  check_ranks(
      "ant b\xe9\nb\xe9 <cat>\n<cat> ant\n=dog ant\n",
      "--encoding latin1 -o out.csv --plot out.svg",
      {{"\"ant\"", 0.332604}, {"\"bé\"", 0.320214}, {"\"<cat>\"", 0.309682}, {"\"=dog\"", 0.0375}});
  check_has(read("out.csv"), {"vertex,rank\n<cat>,0.3096", "\n'=dog,0.037", "\nbé,0.3202"});
  check_has(read("out.svg"), {">&lt;cat&gt;: 0.31<"});
  check_has(run("gzip -c graph | scfree pagerank - --encoding latin1").output, {"bé   0.320214"});
  check_fails("scfree pagerank graph", 2, {"graph:1", "--encoding"});
}

TEST_CASE_FIXTURE(Pagerank, "pagerank refuses flags that contradict each other") {
  write("graph", "1 2\n");
  check_fails("scfree pagerank graph --weighted --unweighted", 2, {"not both"});
  check_fails("scfree pagerank graph --directed --undirected", 2, {"not both"});
  check_fails("scfree pagerank graph --columns 1", 2, {"--columns"});
  check_fails("scfree pagerank graph --separator ab", 2, {"--separator", "\"ab\""});
  check_fails("scfree pagerank --weighted", 2, {"--weighted", "name one"});
}

}  // namespace
}  // namespace scfree::test
