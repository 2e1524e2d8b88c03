#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "io/graph/graph.hpp"
#include "text_fixtures.hpp"

namespace scfree::io::test {
namespace {

using Ids = std::vector<std::uint64_t>;

constexpr const char* matrix = R"(%%MatrixMarket matrix coordinate real general
% Vertex 3 has no edge.
4 4 4
4 1 0.5
1 2 0
2 2 -1e3
4 1 2
)";

GraphOptions on_threads(int threads) { return {.threads = threads}; }
void read_on_threads(const Path& path) { read_graph(path, on_threads(3)); }
void read_unweighted(const Path& path) { read_graph(path, {.weighted = false, .threads = 3}); }

Graph graph_of(std::string_view text, const GraphOptions& options = on_threads(2)) {
  return read_graph(ScratchFolder().write("f", text), options);
}

TEST_CASE("a Matrix Market entry is an edge from its row to its column") {
  for (const std::string& text : respellings(matrix)) {
    const Graph graph = graph_of(text);
    CHECK(graph.ids == Ids{1, 2, 3, 4});
    CHECK(graph.ends == std::vector{0, 1, 1, 1, 3, 0});
  }
  CHECK(graph_of("A title\n" + std::string(matrix)).ends == graph_of(matrix).ends);
  const std::vector both_ways{0, 1, 0, 3, 1, 0, 1, 1, 3, 0};
  for (const char* kind : {"integer symmetric", "real skew-symmetric", "REAL Hermitian"}) {
    CHECK(graph_of(with(matrix, "real general", kind)).ends == both_ways);
  }
  CHECK(graph_of(matrix, {.directed = false}).ends == both_ways);
  CHECK(graph_of("%MatrixMarket matrix coordinate complex general\n2 2 1\n2 1 0 1").ends ==
        std::vector{1, 0});
  CHECK(graph_of("%%MatrixMarket matrix coordinate pattern general\n2 2 0").vertex_count() == 2);
}

TEST_CASE("an edge list is read in each of its spellings") {
  std::vector<std::string> texts = respellings("# from to\n30 7\n7 7 % a loop\n30 7\n7 100\n");
  texts.insert(
      texts.end(),
      {"30\t7\t0,5\n7  7 {'weight': 1, 'a': 2}\n7 100 x", "a,b\n30, 7\n,\n7 ,7,1.5\n7;100;2",
       "\"Node 1\";\"Node 2\"\n\"30\";\"7\"\n'7';'7'\n7;100",
       "from node to node\n30 7 1\n7 7 1\n7 100 1", ",u,v\n0,30,7\n1,7,7\n2,7,100",
       "\tu\tv\n0\t30\t7\n1\t7\t7\n2\t7\t100",
       "Label,Target,Source\n\"x, y\",7,30\na b,7,7\n,100,7", "30 7;\n7 7;\n7 100,",
       "sep=;\nu;v\n30;7\n7;7\n7;100", "\tu\tv\n\n0\t30\t7\n1\t7\t7\n2\t7\t100",
       "3.000e+01 7.0\n7 7#c\n7 1e+02"});
  for (const std::string& text : texts) {
    CAPTURE(text);
    const Graph graph = graph_of(text);
    CHECK(graph.ids == Ids{7, 30, 100});
    CHECK(graph.ends == std::vector{0, 0, 0, 2, 1, 0});
  }
}

TEST_CASE("titles above an edge list are skipped, with a note") {
  for (const char* text :
       {"Links of 2024\n\n1 2\n", "Links,\n,\nu,v\n1,2\n", "Links\nto,from\n2,1\n"}) {
    INFO(std::string(text));
    const Graph graph = graph_of(text);
    CHECK(graph.ids == Ids{1, 2});
    CHECK(graph.ends == std::vector{0, 1});
    check_says(graph.notes.at(0), "skipped 1 title line");
  }
  check_refusals(read_on_threads, {{"x 1\n\n1 2\n", "f:1: \"x\""},
                                   {"a b\n\nb c\n1 2\n2 d\nd e\n", "titles or edges"}});
  CHECK(graph_of("from,to\n\nann,bob\n\n1,2\n").edge_count() == 2);
}

TEST_CASE("an edge list whose columns are in doubt says which were taken") {
  const Graph named = graph_of("id,from_id,To ID\n0,10,20\n1,20,30\n");
  CHECK(named.ids == Ids{10, 20, 30});
  CHECK(named.notes.empty());
  const Graph unnamed = graph_of("a,b,c\n0,10,20\n");
  CHECK(unnamed.ids == Ids{0, 10});
  check_says(unnamed.notes.at(0), "\"a\" and \"b\"");
  check_refusals(read_on_threads, {{"id,a,b\n0,10,20\n", "--columns 2,3"},
                                   {"0,5,6\n1,5,7\n2,6,7\n3,7,5\n4,7,6\n", "--columns 2,3"}});
  CHECK(graph_of("id,a,b\n0,10,20\n", {.columns = {"b", "a"}}).ends == std::vector{1, 0});
  CHECK(graph_of("id,a,b\n0,10,20\n", {.columns = {"2", "3"}}).ids == Ids{10, 20});
  check_refusals(
      [](const Path& path) {
        read_graph(path, {.columns = {"a", "z"}});
      },
      {{"id,a,b\n0,10,20\n", "no column \"z\""}});
}

TEST_CASE("a file of vertices adds isolated ones, and must cover the edges") {
  const ScratchFolder folder;
  const GraphOptions options{.vertices = folder.write("v", "id\n9\n2\n5\n2\n"), .threads = 2};
  const Graph graph = graph_of("9 2\n", options);
  CHECK(graph.ids == Ids{2, 5, 9});
  CHECK(graph.ends == std::vector{2, 0});
  CHECK(graph.notes.empty());
  check_says(graph_of("9 2\n", {.vertices = folder.write("w", "oops\n9\n2\n")}).notes.at(0),
             "w:1: read this line as a header");
  CHECK(graph_of("# no edges\n", options).vertex_count() == 3);
  check_refusals([&](const Path& path) { read_graph(path, options); },
                 {{"9 2\n\n5 3\n", "f:3: vertex 3 is not in"}, {matrix, "leave out --vertices"}});
  check_refusals(
      [&](const Path& path) { read_graph(folder.write("e", "1 1"), {.vertices = path}); },
      {{"1\nx\n", "f:2: \"x\" is not a vertex id"}});
}

TEST_CASE("faulty graphs are refused at their line") {
  check_refusals(read_unweighted,
                 {{with(matrix, "coordinate", "array"), "f:1: the dense array"},
                  {with(matrix, "matrix", "vector"), "f:1: a graph is a matrix"},
                  {with(matrix, "real", "fancy"), "f:1: unknown field"},
                  {with(matrix, "general", "upper"), "f:1: unknown symmetry"},
                  {with(matrix, "4 4 4", "4 5 4"), "f:3: this 4 x 5 matrix is not square"},
                  {with(matrix, "4 4 4", "4 4 5"), "f:3: this promises 5 entries, but 4"},
                  {with(matrix, "4 4 4", "4 4 3"), "f:3: this promises 3 entries, but 4"},
                  {with(matrix, "4 4 4", "4 4 99999999999"), "f:3: 99999999999 entries cannot fit"},
                  {with(matrix, "4 4 4", "2147483648 2147483648 4"), "the most is 2147483647"},
                  {with(matrix, "2 2 -", "2 5 -"), "f:6: 5 is out of range for a column"},
                  {with(matrix, "1 2 0", "0 2 0"), "f:5: 0 is out of range for a row"},
                  {with(matrix, "4 4 4", "2000000000 2000000000 4"), "f:3: 4 entries leave more"},
                  {with(matrix, "-1e3", "oops"), "f:6: expected a value but found \"oops\""},
                  {with(matrix, " matrix ", ",matrix,"), "f:1: the banner is"},
                  {"1,2\n#REF!,3\n", "f:2: \"#REF!\" seems to stand for no vertex"},
                  {"#N/A,#N/A\n1,2\n", "f:1: \"#N/A\" seems to stand for no vertex"},
                  {"# nothing\n", "f: the file names no vertices"},
                  {"1 2\n3 -4\n", "f:2: \"-4\" is not a vertex id"},
                  {"ann 1\n1 2\n", "f:1: \"ann\""},
                  {"1 2\n3\n", "f:2: a vertex is missing"},
                  {"1,,2\n", "f:1: a vertex is missing"},
                  {"1,234;5\n", "f:1: \"1,234"},
                  {"1 2.5\n", "f:1: \"2.5\""},
                  {"1 2.000\n", "f:1: \"2.000\""},
                  {"1 1.23457E+11\n", "f:1: \"1.23457E+11\""}});
  const ScratchFolder folder;
  check_says(refusal(read_on_threads, folder.write("f.mtx", "2 2 1\n1 2\n")), "no banner");
  check_says(refusal(read_on_threads, folder.write("f.MTX.gz", "2 2 1\n1 2\n")), "no banner");
}

TEST_CASE("a graph that is cut short is read or refused") {
  check_prefixes(read_on_threads, matrix, "\n");
  check_prefixes(read_on_threads, "\"from\";to\r\n# note\r\n\"1\";2.0\r\n3;4\r\n", "to");
}

TEST_CASE("lines are counted across buffers and threads") {
  // Lines of 5 bytes put a buffer's end between a CR and its LF, for one of these shifts.
  for (std::size_t shift = 0; shift < 5; ++shift) {
    std::string text = "#" + std::string(shift, ' ') + "\r\n";
    for (int line = 0; line < 15000; ++line) text += "1 2\r\n";
    text += "3 4 " + std::string(200'000, 'w') + "\r\n5 x\r\n6 y\r\n";
    for (const int threads : {1, 7}) {
      check_refusals(
          [&](const Path& path) {
            read_graph(path, {.format = ListFormat::edges, .threads = threads});
          },
          {{text, "f:15003: \"x\""}});
    }
  }
}

TEST_CASE("random edge lists give the edges that a set holds") {
  std::mt19937_64 random(1);
  for (const int id_bits : {3, 9, 14, 30, 64}) {
    Ids pool(id_bits == 64 ? 2000 : 300);
    for (std::uint64_t& id : pool) id = random() >> (64 - id_bits);
    const bool undirected = id_bits % 2 == 1;
    std::set<std::pair<std::uint64_t, std::uint64_t>> expected;
    std::string text;
    for (std::size_t line = 0; line < 20 * pool.size(); ++line) {
      const std::uint64_t from = pool[random() % pool.size()];
      const std::uint64_t to = pool[random() % pool.size()];
      text += std::to_string(from) + ' ' + std::to_string(to) + '\n';
      expected.emplace(from, to);
      if (undirected) expected.emplace(to, from);
    }
    for (const int threads : {1, 5}) {
      const Graph graph = graph_of(text, {.directed = !undirected, .threads = threads});
      CHECK(std::adjacent_find(graph.ids.begin(), graph.ids.end(), std::greater_equal()) ==
            graph.ids.end());
      REQUIRE(graph.edge_count() == std::ssize(expected));
      const int* end = graph.ends.data();
      CHECK(std::all_of(expected.begin(), expected.end(), [&](const auto& edge) {
        end += 2;
        return edge == std::pair(graph.ids.at(end[-2]), graph.ids.at(end[-1]));
      }));
    }
  }
}

TEST_CASE("an R-MAT graph has the edges that its probabilities predict") {
  constexpr int scale = 11;
  const Graph graph = rmat_graph(scale, 32, 5, 1);
  REQUIRE(graph.vertex_count() == 2048);
  CHECK(graph.ids.back() == 2047);
  CHECK(rmat_graph(scale, 32, 5, 3).ends == graph.ends);
  CHECK(rmat_graph(scale, 32, 6, 1).ends != graph.ends);

  // A pair of vertices is an edge unless every draw misses it. Pairs are alike if as many of their
  // levels are in the top left quadrant, and as many in the bottom right.
  const auto factorial = [](int n) { return std::tgamma(n + 1); };
  double expected = 0;
  for (int a = 0; a <= scale; ++a) {
    for (int d = 0; a + d <= scale; ++d) {
      const int b = scale - a - d;
      const double pairs =
          factorial(scale) / factorial(a) / factorial(b) / factorial(d) * std::pow(2, b);
      const double chance = std::pow(0.57, a) * std::pow(0.19, b) * std::pow(0.05, d);
      expected += pairs * (1 - std::pow(1 - chance, 32 << scale));
    }
  }
  CHECK(static_cast<double>(graph.edge_count()) == doctest::Approx(expected).epsilon(0.01));
  // Unscrambled, over 70% of the ends would be in the lower half.
  const auto low =
      std::count_if(graph.ends.begin(), graph.ends.end(), [](int v) { return v < 1024; });
  CHECK(std::abs(low - graph.edge_count()) < graph.edge_count() / 4);

  CHECK(rmat_graph(1, 500, 1, 2).ends == std::vector{0, 0, 0, 1, 1, 0, 1, 1});
  CHECK_THROWS_AS(rmat_graph(31, 1, 1, 1), InputError);
  CHECK_THROWS_AS(rmat_graph(4, 0, 1, 1), InputError);
}

TEST_CASE("ranks are written under the file's own ids") {
  const ScratchFolder folder;
  const Graph graph = graph_of("18446744073709551615 0\n");
  write_ranks(folder / "r", graph, std::vector{0.1, 1.0 / 3});
  CHECK(folder.read("r") == "vertex,rank\n0,0.1\n18446744073709551615,0.3333333333333333\n");
  CHECK_THROWS_AS(write_ranks(folder / "r", graph, std::vector{1.0}), Error);
}

TEST_CASE("public graphs have their published sizes" * doctest::skip(lacks_public_data())) {
  CHECK(read_graph(public_data("graphs/LFAT5.mtx")).edge_count() == 46);
  const Graph karate = read_graph(public_data("graphs/karate.mtx"));
  CHECK(karate.vertex_count() == 34);
  CHECK(karate.edge_count() == 2 * 78);
  const Graph example = read_graph(public_data("graphs/ldbc/example-directed.e"),
                                   {.vertices = public_data("graphs/ldbc/example-directed.v")});
  CHECK(example.vertex_count() == 10);
  CHECK(example.edge_count() == 17);
}

}  // namespace
}  // namespace scfree::io::test
