// Whatever in a graph's file changes its ranks is used, or the file is refused with a flag's name.
#include <fmt/format.h>

#include <map>
#include <random>

#include "io/graph/graph.hpp"
#include "text_fixtures.hpp"

namespace scfree::io::test {
namespace {

using Names = std::vector<std::string>;

Graph read_text(std::string_view text, const GraphOptions& options = {}) {
  return read_graph(ScratchFolder().write("f", text), options);
}

/// Each edge as "from>to" or "from>to=weight".
std::string edges_in(std::string_view text, const GraphOptions& options = {}) {
  const Graph graph = read_text(text, options);
  Names edges;
  for (Index edge = 0; edge < graph.edge_count(); ++edge) {
    edges.push_back(graph.label(graph.ends[2 * edge]) + '>' +
                    graph.label(graph.ends[2 * edge + 1]));
    if (!graph.weights.empty()) edges.back() += fmt::format("={}", graph.weights.at(edge));
  }
  return fmt::format("{}", fmt::join(edges, " "));
}

void check_refused(std::initializer_list<Refusal> refusals, const GraphOptions& options = {}) {
  check_refusals([&](const Path& path) { read_graph(path, options); }, refusals);
}

TEST_CASE("vertices may have names, and two spellings are two vertices") {
  for (const std::string& text : respellings("dog ant\nant bee\n# a note\nbee ant\n")) {
    CHECK(edges_in(text) == "ant>bee bee>ant dog>ant");
  }
  CHECK(read_text("7 007\n+7 7\n7 18446744073709551616\n").names ==
        Names{"+7", "007", "18446744073709551616", "7"});
  CHECK(edges_in("C# 100%\n100% a%20b#c # a note\n") == "100%>a%20b#c C#>100%");
  CHECK(edges_in("Lee, A\tRay, B\nRay, B\t'tis\n") == "Lee, A>Ray, B Ray, B>'tis");
  CHECK(edges_in("\"a \"\"b\"\", c\",d\nd, e f \n") == "a \"b\", c>d d>e f");
  CHECK(edges_in("a|b\nb|c\n") == "a>b b>c");
  CHECK(edges_in("a:b\nb:c\n", {.text = {.separator = ':'}}) == "a>b b>c");
}

TEST_CASE("Unicode's two spellings of a name are one vertex, and names that are alike get a note") {
  CHECK(read_text("Zoe\u0308 a\na Zo\u00eb\n").names == Names{"Zoe\u0308", "a"});
  for (const char* other : {"Ann", "ann.", "\uff41nn", "ann\u00a0"}) {
    const Graph graph = read_text(fmt::format("ann,bob\nbob,{}\n", other));
    CHECK(graph.vertex_count() == 3);
    check_says(graph.notes.at(0), "are two vertices");
  }
  CHECK(read_text("ann,bob\nbob,anna\n").notes.empty());
}

TEST_CASE("many names give the edges that as many ids give") {
  std::mt19937_64 random(2);
  std::string ids;
  std::string names = "from to\n";
  for (int row = 0; row < 20000; ++row) {
    const int from = random() % 9000;
    const int to = random() % 9000;
    ids += fmt::format("{} {}\n", from, to);
    names += fmt::format("v{:04} v{:04}\n", from, to);
  }
  CHECK(read_text(names, {.threads = 3}).ends == read_text(ids).ends);
}

TEST_CASE("what may be a fault among ids is a name only with --names") {
  for (const char* text : {"1 2\n2 three\n", "1,2\n2,1\nTotal,2\n1,2\n", "1 2\n2 -1\n",
                           "a b\nb NA\n", "a|b\n---|---\nb|a\n"}) {
    check_refused({{text, "--names"}});
    CHECK(read_text(text, {.names = true}).names.size() == 3);
  }
  CHECK(edges_in("1,2\nTotal,1\n", {.text = {.footer_lines = 1}}) == "1>2");
  CHECK(edges_in("7.0 7\n", {.names = true}) == "7.0>7");
}

TEST_CASE("a name that does not decode is refused") {
  const std::string text = "a caf\xe9\na caf\xe8\n";
  check_refused({{text, "f:1: the name"}, {text, "--encoding"}});
  CHECK(read_text(text, {.text = {.encoding = "windows-1252"}}).names ==
        Names{"a", "cafè", "café"});
  CHECK(edges_in("source,target,caf\xe9\na,b,\xe9\n") == "a>b");
}

TEST_CASE("no line among names is taken for what it may not be") {
  const std::string pairs = "follower,followee\nann,bob\nbob,ann\n";
  const std::string tags = "a,b\n#tag,a\n";
  check_refused({{pairs, "f:1: \"follower,followee\" could be a header"},
                 {"source,target\na,b\nsource,target\nb,a\n", "both in the header and a vertex"},
                 {tags, "f:2: \"#tag,a\" could be a comment"},
                 {"New York Boston\nRome Paris\n", "f:1: \"New York Boston\" has more than two"},
                 {"a,b,c\nc,a\n", "vertices beyond the first two columns"},
                 {"node,node\na,b\n", "could be a header"},
                 {"Rome Paris\nNew York Boston\n", "f:2: \"New York Boston\" has 3 fields"},
                 {"a,b,x;y\na,b,x;z\n", "--separator"},
                 {"a,b\nb,\"c\nd\"\n", "f:2: a field"}});
  CHECK(edges_in(pairs, {.text = {.has_header = true}}) == "ann>bob bob>ann");
  CHECK(read_text(pairs, {.text = {.has_header = false}}).edge_count() == 3);
  CHECK(edges_in(pairs, {.text = {.skipped_lines = 2}}) == "bob>ann");
  CHECK(edges_in(tags, {.text = {.has_comments = false}}) == "#tag>a a>b");
  CHECK(edges_in(tags, {.text = {.has_comments = true}}) == "a>b");
  CHECK(edges_in("a,b,NA\nc,d,2\nb,c,1\n") == "a>b b>c c>d");
}

TEST_CASE("a name with #, a line of totals and a second column for one end need a flag") {
  const std::string units = "source,target\nann,12#a\nbob,12#b\n";
  check_refused({{units, "could be a name, or end in a comment"},
                 {"source,target\nann,bob\nTotal,12\n", "--footer 1"},
                 {"source,from,to\nweb,ann,bob\n", "could each be that end"}});
  CHECK(read_text(units, {.text = {.has_comments = false}}).vertex_count() == 4);
}

TEST_CASE("the header says which end is which, and must say which column weighs") {
  CHECK(edges_in("target_node,source_node\n1,2\n") == edges_in("2 1\n"));
  CHECK(edges_in("source,source_type,target\n2,7,1\n") == edges_in("2 1\n"));
  check_refused({{"source,target,year,count\na,b,2020,5\n", "could hold the weights"}},
                {.weighted = true});
}

TEST_CASE("other formats of graphs are refused by name") {
  check_refused({{"*Vertices 2\n1 a\n*Arcs\n1 2\n", "Pajek"},
                 {"graph [\nnode [\nid 0\n]\n]\n", "GML"},
                 {"digraph G {\na -> b\n}\n", "DOT"},
                 {"<?xml version=\"1.0\"?>\n<graphml>\n", "GraphML"},
                 {"{\"nodes\": [1, 2]}\n", "JSON"},
                 {"c roads\np sp 2 1\na 1 2 5\n", "DIMACS"}});
}

TEST_CASE("a first row of numbers that may be no edge is refused") {
  for (const char* first : {"0,1\n", "4,3\n"}) {
    const std::string text = first + std::string("1,2\n2,3\n3,1\n");
    check_refused({{text, "--header"}});
    CHECK(edges_in(text, {.text = {.has_header = true}}) == "1>2 2>3 3>1");
    CHECK(read_text(text, {.text = {.has_header = false}}).vertex_count() == 4);
  }
  check_refused({{"3 3 2\n1 2\n2 3\n", "--skip"}, {"3 3 3\n1 2 5\n2 3 5\n3 1 7\n", "--header"}});
  check_says(read_text("0,1\n1,0\n").notes.at(0), "--header");
  CHECK(read_text("0 1\n1 2\n").notes.empty());
}

TEST_CASE("pandas' and R's row names are no vertices") {
  for (const char* text :
       {",0,1\n0,5,6\n1,6,7\n2,7,5\n", "\"\",\"V1\",\"V2\"\n\"1\",5,6\n\"2\",6,7\n\"3\",7,5\n",
        "\"from\" \"to\"\n\"1\" 5 6\n\"4\" 6 7\n\"9\" 7 5\n"}) {
    CHECK(edges_in(text) == "5>6 6>7 7>5");
  }
  const std::string unquoted = "from to\n1 5 6\n2 6 7\n";
  check_refused({{unquoted, "2 names for 3 columns"}});
  CHECK(edges_in(unquoted, {.text = {.has_header = true}}) == "5>6 6>7");
  CHECK(edges_in(unquoted, {.text = {.skipped_lines = 1}}) == "1>5 2>6");
}

TEST_CASE("a column that is called weight is used, and repeats add up") {
  for (const char* text :
       {"source,target,weight\n1,2,1\n1,3,0\n1,2,1.5\n", "Weight;to;from\n1;2;1\n0;3;1\n1,5;2;1\n",
        "u\tv\tlabel\tweight\n1\t2\t\t2.5\n1\t3\ta b\t0\n",
        "# source target weight\n1 2 25e-1\n1 3 0\n",
        "% asym posweighted\n1 2 2.5 1999\n1 3 0 2000\n",
        "1 2 {}\n1 2 {'a': 1, 'weight': np.float64(1.5)}\n1 3 {'weight': 0}\n"}) {
    CAPTURE(text);
    CHECK(edges_in(text) == "1>2=2.5 1>3=0");
    CHECK(edges_in(text, {.weighted = false}) == "1>2 1>3");
  }
  CHECK(edges_in("a b 2\nb a 3\na a 4\n", {.directed = false, .weighted = true}) ==
        "a>a=4 a>b=5 b>a=5");
}

TEST_CASE("a third column and repeats are weights with --weighted, and else get a note") {
  for (const char* text : {"1 2 2\n1 3 1\n", "from,to,calls\n1,2,2\n1,3,1\n", "1 2\n1 3\n1 2\n"}) {
    CHECK(edges_in(text, {.weighted = true}) == "1>2=2 1>3=1");
    CHECK(edges_in(text) == "1>2 1>3");
    check_says(read_text(text).notes.at(0), "--weighted");
    CHECK(read_text(text, {.weighted = false}).notes.empty());
  }
  CHECK(edges_in("4,1,2\n", {.columns = {"2", "3", "1"}}) == "1>2=4");
}

TEST_CASE("a weight that is in doubt, or is none, is refused") {
  const auto with_weight = [](std::string_view weight) {
    return fmt::format("from,to,weight\n1,2,1\n1,3,{}\n", weight);
  };
  check_refused({{with_weight("-1"), "f:3: the weight -1 is negative"},
                 {with_weight("inf"), "f:3: the weight \"inf\" is not a finite"},
                 {with_weight("NaN"), "--unweighted"},
                 {with_weight("5%"), "\"5%\""},
                 {with_weight(""), "f:3: the weight is missing"},
                 {with_weight("0,5"), "has 4 fields"},
                 {with_weight("1e308\n1,3,1e308"), "add up to more"},
                 {with_weight("\"1,234\""), "--decimal"},
                 {"from;to;weight\n1;2;1.234\n", "--decimal"},
                 {"from;to;weight\n1;2;0,5\n1;3;0.5\n", "f:3: the decimal mark"}});
  CHECK(edges_in(with_weight("\"1,234\""), {.text = {.decimal_mark = '.'}}) == "1>2=1 1>3=1234");
  CHECK(edges_in(with_weight("\"1,234\""), {.text = {.decimal_mark = ','}}) == "1>2=1 1>3=1.234");
  CHECK(edges_in("from;to;weight\n1;2;1.234,5\n", {.text = {.decimal_mark = ','}}) == "1>2=1234.5");
}

TEST_CASE("weights add up in the file's order on any number of threads") {
  std::mt19937_64 random(1);
  std::map<std::pair<int, int>, double> expected;
  std::string text = "from,to,weight\n";
  for (int row = 0; row < 5000; ++row) {
    const int from = random() % 20;
    const int to = random() % 20;
    const double weight = 1.0 / static_cast<double>(1 + random() % 999);
    text += fmt::format("{},{},{}\n", from, to, weight);
    expected[{from, to}] += weight;
    if (from != to) expected[{to, from}] += weight;
  }
  std::vector<double> weights;
  weights.reserve(expected.size());
  for (const auto& edge : expected) weights.push_back(edge.second);
  for (const int threads : {1, 7})
    CHECK(read_text(text, {.directed = false, .threads = threads}).weights == weights);
}

TEST_CASE("Gephi's column of types gives each edge its direction") {
  const std::string text =
      "Source,Target,Type,Id,Weight\n1,2,Undirected,0,2\n2,3,Directed,1,1\n3,3,Undirected,2,4\n";
  CHECK(edges_in(text) == "1>2=2 2>1=2 2>3=1 3>3=4");
  CHECK(edges_in(text, {.directed = true}) == "1>2=2 2>3=1 3>3=4");
  CHECK(edges_in(text, {.directed = false}) == "1>2=2 2>1=2 2>3=1 3>2=1 3>3=4");
  check_refused({{with(text, ",Directed", ",Both"), "f:3: the type \"Both\""}});
  CHECK(edges_in("source,target,type\n1,2,friend\n") == "1>2");
}

TEST_CASE("KONECT's and SNAP's comments are believed") {
  for (const char* top :
       {"% sym unweighted\n% 2 3 3\n", "%sym\n",
        "# Undirected graph: a.txt\n# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n"}) {
    const std::string text = top + std::string("1 2\n1 3\n");
    CHECK(edges_in(text) == "1>2 1>3 2>1 3>1");
    CHECK(edges_in(text, {.directed = true}) == "1>2 1>3");
  }
  CHECK(read_text("% asym unweighted\n% 1 5 5\n1 2\n").vertex_count() == 5);
  CHECK(edges_in("% asym positive\n1 2\n1 2\n") == "1>2=2");
  CHECK(edges_in("% asym unweighted\n1 2 1 1999\n") == "1>2");
  check_refused({{"% sym unweighted\n% 3 3 3\n1 2\n", "3 edges, but 1 follow"},
                 {"# Nodes: 3 Edges: 1\n1 2\n", "--vertices"},
                 {"% sym unweighted\n% 1 2000000000 2000000000\n1 2\n", "have no edge"},
                 {"% asym signed\n1 2 -1\n", "--unweighted"}});
}

TEST_CASE("the two sides of a bipartite graph stay apart") {
  const std::string both_ways = "left:1>right:1 left:1>right:2 right:1>left:1 right:2>left:1";
  const std::string wide = "%%MatrixMarket matrix coordinate pattern general\n1 3 2\n1 1\n1 2\n";
  CHECK(edges_in("% bip unweighted\n% 2 1 3\n1 1\n1 2\n") == both_ways);
  CHECK(read_text("% bip unweighted\n% 2 1 3\n1 1\n1 2\n").vertex_count() == 4);
  CHECK(edges_in("1 1\n1 2\n", {.bipartite = true}) == both_ways);
  CHECK(edges_in(wide, {.bipartite = true}) == both_ways);
  CHECK(edges_in("b a\nb b\n", {.directed = true, .bipartite = true}) ==
        "left:b>right:a left:b>right:b");
  check_refused({{wide, "--bipartite"}});
}

TEST_CASE("a Matrix Market file's values are used, or given up by a flag") {
  const std::string text =
      "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n2 1 3\n1 1 4\n2 1 .5\n";
  check_refused({{text, "values from 0.5 to 4; pass --weighted"},
                 {with(text, "real", "pattern"), "f:3: unexpected \"3\""}});
  CHECK(edges_in(text, {.weighted = true}) == "1>1=4 1>2=3.5 2>1=3.5");
  CHECK(edges_in(text, {.directed = true, .weighted = false}) == "1>1 2>1");
  check_says(read_text(with(text, ".5", "-1")).notes.at(0), "cannot be weights");
  CHECK(read_text("%%MatrixMarket matrix coordinate integer general\n2 2 2\n2 1 1\n1 2 1\n")
            .notes.empty());
  check_refused({{with(text, ".5", "-1"), "f:5: the weight -1 is negative"},
                 {with(text, ".5", "nan"), "f:5: \"nan\" is not finite"},
                 {with(text, "symmetric", "skew-symmetric"), "cannot be weights"}},
                {.weighted = true});
}

TEST_CASE("an adjacency matrix is refused as edges, and read with its flag") {
  const GraphOptions square{.format = ListFormat::adjacency_matrix};
  const std::pair<const char*, const char*> cases[] = {
      {"0,1,1\n0,0,0\n1,0,0\n", "1>2 1>3 3>1"},
      {"0,1,2\n0,1,1\n0,0,0\n1,0,0\n", "0>1 0>2 2>0"},
      {"a,b,c\n0,1,1\n0,0,0\n1,0,0\n", "a>b a>c c>a"},
      {"a,0,1,1\nb,0,0,0\nc,1,0,0\n", "a>b a>c c>a"},
      {",a,b,c\nc,1,0,0\na,0,1,1\nb,0,0,0\n", "a>b a>c c>a"},
      {"\"a\" \"b\" \"c\"\n\"a\" 0 1 1\n\"b\" 0 0 0\n\"c\" 1 0 0\n", "a>b a>c c>a"}};
  for (const auto& [text, edges] : cases) {
    check_refused({{text, "--format adjacency-matrix"}});
    CHECK(edges_in(text, square) == edges);
  }
  CHECK(edges_in(cases[0].first, {.format = ListFormat::edges}) == "0>0 0>1 1>0");
  CHECK(read_text("0 0\n0 0\n", square).vertex_count() == 2);
  CHECK(edges_in("0 2\n0.5 0\n", {.weighted = true, .format = square.format}) == "1>2=2 2>1=0.5");
  check_refused({{"0 2\n0.5 0\n", "--weighted"},
                 {"0 1 1 1\n1 0 1 1\n", "make no square"},
                 {"0 1 1\n1 0\n1 1 0\n", "f:2: this row has 2 fields"},
                 {",a,b\na,0,1\nc,1,0\n", "f:3: the row \"c\""}},
                square);
}

TEST_CASE("an adjacency list is refused as edges, and read with its flag") {
  const std::string text = "1 2 3\n2 3\n9\n";
  const GraphOptions lists{.format = ListFormat::adjacency_list};
  check_refused({{text, "--format adjacency-list"}});
  CHECK(edges_in(text, lists) == "1>2 1>3 2>3");
  CHECK(read_text(text, lists).vertex_count() == 4);
  CHECK(read_text("z\na b c\n", lists).names == Names{"a", "b", "c", "z"});
  CHECK(edges_in("#run.py\n# GMT Mon\n# \na b\n", lists) == "a>b");
  check_refused({{"#tag a b\na b\n", "--comments"}}, lists);
  std::string late;
  for (int row = 0; row < 2000; ++row) late += "1 2\n";
  check_refused({{late + "2 3 4\n", "f:2001: \"2 3 4\" has 3 fields"}});
}

TEST_CASE("a list of vertices may have names, and what is written reads back") {
  const ScratchFolder folder;
  const GraphOptions listed{.vertices = folder / "v"};
  folder.write("v", "name\nb\nno edge\na\n");
  CHECK(read_text("a b\n", listed).names == Names{"a", "b", "no edge"});
  check_refused({{"a b\nb c\n", "f:2: vertex \"c\" is not in"}}, listed);
  folder.write("v", "person\na\nb\n");
  check_refused({{"a b\n", "v:1: \"person\" could be a header"}}, listed);

  const std::string text = "from\tto\n=1+1\ta,\"b\"\n\"#c\"\t\" d\"\n";
  const Graph graph = read_text(text);
  write_ranks(listed.vertices, graph, std::vector(4, 0.25));
  CHECK(folder.read("v") ==
        "vertex,rank\n\" d\",0.25\n\"#c\",0.25\n'=1+1,0.25\n\"a,\"\"b\"\"\",0.25\n");
  CHECK(read_text(text, listed).names == graph.names);
}

}  // namespace
}  // namespace scfree::io::test
