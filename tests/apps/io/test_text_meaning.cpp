// What a text leaves in doubt is refused, and a flag settles it.
#include <fmt/format.h>

#include <random>

#include "table_fixtures.hpp"

namespace scfree::io::test {
namespace {

TEST_CASE("text: a first line of numbers that could be labels needs --header") {
  for (const char* text :
       {"site,2000,2005\na,0.1,0.2\nb,0.2,0.3\n", "site,2000,2005\na,100,200\nb,200,300\n",
        "0,1,2\n5,3,9\n", "0,1,2\n3,5,9\n", ".1,.2,.3,.4,.5,.6,.7,.8\n1,2,1,2,1,2,1,2\n",
        "1.5x\n2\n3\n", "store,36,38,40\na,10,25,31\n", "q,0.25,0.5,0.75\na,1,2,4\n",
        "dose,0.1,1,10\na,3,1,2\n", "0,1,2\n3,1,1\n0,1,2\n"}) {
    check_refuses(text, "pass --header yes or --header no");
  }
  const std::string years = "site,2000,2005\na,0.1,0.2\n";
  check_reads(years, {"2000", "2005"}, {0.1, 0.2}, told({.has_header = true}));
  check_reads("Title\n\n" + years, {"2000", "2005"}, {0.1, 0.2}, told({.has_header = true}));
  check_reads(years, {"column 2", "column 3"}, {2000, 2005, 0.1, 0.2}, told({.has_header = false}));
  check_refuses("x\n1\n2\n", R"(t:1: column 1 is "x")", told({.has_header = false}));
  for (const char* text : {"0,1,2\n3,4,5\n", "1,2\n4,3\n5,6\n", "2,1\n0.5,0.7\n", "1.0,2.0\n4,3\n"})
    CHECK(load(text).names.front() == "column 1");
}

TEST_CASE("text: a short line above row numbers is a title or R's header") {
  const std::string text = "x y\n1 0.5 7\n2 0.25 8\n";
  check_refuses(text, "pass --skip 1 or --header yes");
  check_reads(text, {"x", "y"}, {0.5, 7, 0.25, 8}, told({.has_header = true}));
  CHECK(load(text, told({.skipped_lines = 1})).values == Values{1, 0.5, 7, 2, 0.25, 8});
}

TEST_CASE("text: --skip, --footer and --separator say where the table is") {
  const std::string text = "7:8\n\n9:1\nx:y\n1:2\n3:4\n\n(2 rows)\r\nSource: us\n\n";
  check_reads(text, {"x", "y"}, {1, 2, 3, 4},
              told({.skipped_lines = 3, .footer_lines = 2, .separator = ':'}));
  check_refuses(text, "t:8: this row has 1 cell",
                told({.skipped_lines = 3, .footer_lines = 1, .separator = ':'}));
  check_refuses(text, "only blank lines", told({.skipped_lines = 99}));
  check_refuses(text, "only blank lines", told({.footer_lines = 99}));
}

TEST_CASE("text: a last row of totals needs --footer") {
  const std::string text = "land,x\nPeru,1\nChad,2\nGrand Total,3\n";
  check_refuses(text, R"(t:4: the last row is labelled "Grand Total")");
  check_reads(text, {"x"}, {1, 2}, told({.footer_lines = 1}));
  check_reads(text, {"x"}, {1, 2, 3}, told({.footer_lines = 0}));
}

TEST_CASE("text: a label that starts with # needs --comments") {
  const std::string text = "colour,x\n#ff0000,1\nblue,2\n";
  check_refuses(text, "t:2: this line may be a comment, or a row");
  check_reads(text, {"x"}, {1, 2}, told({.has_comments = false}));
  check_reads(text, {"x"}, {2}, told({.has_comments = true}));
  check_refuses("colour,x\n#ff0000,1\n", "pass --comments no");
}

TEST_CASE("text: the last comment above the rows is the header if it fits") {
  const std::string text = "# Saved on Monday\n# id,x,y\n7,1.5,2\n3,2.5,1\n";
  check_reads(text, {"x", "y"}, {1.5, 2, 2.5, 1});
  check_reads(text, {"x", "y"}, {1.5, 2, 2.5, 1}, told({.has_header = true}));
  CHECK(load(text, told({.has_header = false})).values.size() == 6);
  check_reads("#t u\n1 2\n4 3\n", {"t", "u"}, {1, 2, 4, 3});
  check_reads("# a,b\nx,y\n1,2\n", {"x", "y"}, {1, 2});
  check_reads("# Saved on Monday\n2 1\n", {"column 1", "column 2"}, {2, 1});
  check_refuses("order,x\n#1001,1\n1002,3\n", "--comments", {.id = "order"});
}

TEST_CASE("text: separators of thousands are read where the table proves them") {
  check_reads("x,y\n39.1,\"3,750\"\n40,950\n", {"x", "y"}, {39.1, 3750, 40, 950});
  check_says(load("x,y\n39.1,\"3,750\"\n").notes,
             R"(read "," as a thousands separator in column "y")");
  check_reads("x\n\"1,234.5\"\n\"-2,000\"\n", {"x"}, {1234.5, -2000});
  check_reads("x;y\n1.234,5;1.000.000\n0,5;1.200\n", {"x", "y"}, {1234.5, 1e6, 0.5, 1200});
  check_reads("x;y\n1\u202f234,5;1'200\n", {"x", "y"}, {1234.5, 1200});
  check_reads("x;y\n1,234;2\n", {"x", "y"}, {1.234, 2});
  check_reads("x;y\n1.234;0.5\n", {"x", "y"}, {1.234, 0.5});
  check_reads("x\ty\n1.234\t2.500\n", {"x", "y"}, {1.234, 2.5});
}

TEST_CASE("text: a mark that can be read two ways needs --decimal") {
  const std::pair<std::string, Values> points[] = {{"a;x\nu;850\nv;1.200\n", {850, 1.2}},
                                                   {"a\tx\nu\t850\nv\t1.200\n", {850, 1.2}}};
  for (const auto& [text, values] : points) {
    check_refuses(
        text,
        R"(t:3: column "x" is "1.200", whose point may mark decimals or thousands; pass --decimal)");
    check_reads(text, {"x"}, values, told({.decimal_mark = '.'}));
    check_reads(text, {"x"}, {850, 1200}, told({.decimal_mark = ','}));
  }
  const std::string quoted = "x,y\n\"3,750\",2\n";
  check_refuses(quoted, "pass --decimal");
  check_reads(quoted, {"x", "y"}, {3750, 2}, told({.decimal_mark = '.'}));
  check_reads(quoted, {"x", "y"}, {3.75, 2}, told({.decimal_mark = ','}));
  check_refuses("x;y\n1,5;2\n1.234;3\n", R"(t:3: column "x" is "1.234", whose point)");
  check_refuses("x;y\n1,5;2\n3;0.25\n", R"(t:3: column "y" is "0.25", but line 2 has "1,5")");
  check_refuses("x;y\n1;2.5\n", "does not suit --decimal ,", told({.decimal_mark = ','}));
  check_refuses("x\n1,5\n2,5\n", "t:2: \"1,5\" is two numbers, or one with a decimal comma");
  check_refuses("1,5\n2,05\n", "t:1: \"1,5\" is two numbers, or one with a decimal comma");
  check_reads("x\n1,5\n2,5\n", {"x"}, {1.5, 2.5}, told({.decimal_mark = ','}));
  CHECK(load("1,5\n2,05\n", told({.separator = ','})).values == Values{1, 5, 2, 5});
}

TEST_CASE("property: numbers read back from any spreadsheet format") {
  std::mt19937 random(7);
  for (int trial = 0; trial < 200; ++trial) {
    const char mark = trial % 2 == 0 ? '.' : ',';
    const Names groups{"", mark == '.' ? "," : ".", "'", "\u00a0"};
    const std::string& group = groups[random() % groups.size()];
    const std::string unit = Names{"", "$", "€"}[random() % 3];
    std::string text = "x;a\n";
    Values values;
    for (int row = 0; row < 5; ++row) {
      const long cents = static_cast<long>(random() % 2'000'000'001) / (1L << random() % 28) *
                         (row % 2 == 0 ? 1 : -1);
      std::string whole = std::to_string(std::abs(cents) / 100);
      for (auto at = std::ssize(whole) - 3; at > 0; at -= 3) whole.insert(at, group);
      text += fmt::format("{}{}{}{}{:02};u\n", cents < 0 ? "-" : "", unit, whole, mark,
                          std::abs(cents) % 100);
      values.push_back(static_cast<double>(cents) / 100);
    }
    check_reads(text, {"x"}, values);
  }
}

TEST_CASE("text: a column has one unit, and none that is unknown") {
  check_reads("ok,share\nTrue,7%\nFALSE,0.5%\n", {"ok", "share"}, {1, 0.07, 0, 0.005});
  check_refuses("x\n$5\n€5\n", R"(t:3: column "x" is "€5", but line 2 has "$5")");
  check_refuses("x\n0.5\n50%\n", "write the whole column in one way");
  check_refuses("x\nTrue\n2\n", "write the whole column in one way");
  check_refuses("x,y\n1,3 kg\n2,4 kg\n",
                R"(t:2: column "y" is "3 kg"; write numbers with no unit)");
  check_refuses("x,y\n(1.5),2\n", "any minus in front");
  check_refuses(
      "x,y\n1,\x80"
      "5\n",
      "--encoding");
  check_reads("x,class\n1,1st\n2,3rd\n", {"x"}, {1, 2});
}

TEST_CASE("text: integers under the name of an identifier or a date are no data") {
  for (const std::string name :
       {"id", "ID", "customer_id", "userId", "index", "Unnamed: 0", "date", "Order Date", "#"}) {
    check_reads("x," + name + "\n0.5,1\n0.25,2\n", {"x"}, {0.5, 0.25});
    CHECK(load("x," + name + "\n0.5,1\n0.25,2\n", picking(name)).values == Values{1, 2});
  }
  for (const std::string name : {"y", "paid", "heat index", "sales_to_date", "update", "year"})
    check_reads("x," + name + "\n0.5,1\n0.25,2\n", {"x", name}, {0.5, 1, 0.25, 2});
  check_reads("id,x\n101.0,5\n,6\n", {"x"}, {5, 6});
  check_reads("user_id,x\n1.2e+06,5\n", {"x"}, {5});
  check_reads("ID\n0.5\n", {"ID"}, {0.5});
}

TEST_CASE("text: a list of columns is all names or all positions") {
  const std::string text = ",0,1,2\n0,5,6,7\n";
  check_reads(text, {"0", "1"}, {5, 6}, picking("0,1"));
  check_reads(text, {"0", "1"}, {5, 6}, picking("2-3"));
  check_says(load(text, picking("2")).notes,
             R"(--columns counts columns from 1, so it means those named "0")");
  check_reads("\"a, b\",c\n1,2\n", {"a, b"}, {1}, picking("a, b"));
  check_reads(text, {"1"}, {6}, {.exclude = "0,2"});
  check_reads(text, {"0", "2"}, {5, 7}, {.columns = "2-4", .exclude = "3"});
  check_refuses(text, "leave no column", {.exclude = "1-4"});
}

TEST_CASE("text: a model's columns are found by name") {
  check_reads("b,extra,id,a\n1,2,3,4\n", {"a", "id", "b"}, {4, 3, 1}, {.names = {"a", "id", "b"}});
  check_refuses("a,c\n1,2\n", R"(it lacks the column "b")", {.names = {"a", "b"}});
  check_refuses("a,a\n1,2\n", "too many columns are named", {.names = {"a"}});
  check_refuses("3,2,1\n", "it has column 3 beside", {.names = {"column 1", "column 2"}});
  check_refuses("e[0],e[1]\n1,2\n", R"(it has column "e[1]" beside)", {.names = {"e[0]"}});
}

}  // namespace
}  // namespace scfree::io::test
