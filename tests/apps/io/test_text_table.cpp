#include <unistd.h>

#include <cmath>
#include <numeric>
#include <random>

#include "io/table/column_selection.hpp"
#include "table_fixtures.hpp"

namespace scfree::io::test {
namespace {

TEST_CASE("text: the ways of saving one table give one result") {
  for (const std::string& text : Names{
           "x,y\n1.5,-2\n3,400\n",
           "x,y\n1.5,-2\n3,400",
           "x\ty\r\n1.5\t-2\r\n3\t400\r\n",
           "x;y\r1,5;-2\r3;400\r",
           "  x   y\n 1.5 \t-2  \n3 400\n",
           "x y\n1,5 -2\n3 400\n",
           "\xef\xbb\xbfx,y\n1.5,-2\n3,400\n",
           "\"x\",\"y\"\n\"1,5\",\"-2\"\n\"3\",\"400\"\n",
           "x , y \n 1.5 , -2\n3,\u00a0400\u00a0\n",
           "x,y,\n1.5,-2,\n3,400,\n",
           "x,y\n1.5,-2,\n3,400\n,\n,,\n",
           "x y;\n1.5 -2;\n3 400 ;\n",
           "x\ty\n1.5\t-2,\n3\t400,\n",
           "x,y;;\n1.5,-2;;\n3,400;;\n",
           "x,y\r\r\n1.5,-2\r\r\n3,400\r\r\n",
           "\n\nx,y\n\n1.5,-2\n   \n3,400\n\n",
           "# one, \"two\nx,y\n1.5,-2\n# 7,8\n3,400\n",
           "Results of run 7\nx,y\n1.5,-2\n3,400\n",
           "Results, final\nx,y\n1.5,-2\n3,400\n",
           "Results,\nx,y\n1.5,-2\n3,400\n",
           "Source,lab\nRows,2\n\nx,y\n1.5,-2\n3,400\n",
           "Two words\nx y\n--- ---\n1.5 -2\n3 400\n",
           "sep=;\nx;y\n1.5;-2\n3;400\n",
           "```csv\nx,y\n1.5,-2\n3,400\n```\n",
           "x,y\n+.15e1,\u22122.\n0.3D+01,4d2\n",
           "name,x,y\n\"a,\"\"b\"\"\n7,8\",1.5,-2\n\"Big\" 5\" nail,3,400\n",
           "#,x,y\n#N/A,1.5,-2\nb,3,400\n",
           ",x,y\n0,1.5,-2\n1,3,400\n",
           "\"x\" \"y\"\n\"1\" 1.5 -2\n\"2\" 3 400\n",
           "x,day,y,none\n1.5,31.01.2024,-2,\n3,2024-02-01,400,\n",
           utf16(u"\ufeffx\ty\r\n1.5\t-2\r\n3\t400\r\n", false),
           utf16(u"\ufeffx,y\n1.5,-2\n3,400\n", true),
           "x|y\n1,5|-2\n3|400\n",
           "| x | y |\n|:--|--:|\n| 1.5 | -2 |\n| 3 | 400 |\n",
           "+---+---+\n| x | y |\n+---+---+\n| 1.5 | -2 |\n| 3 | 400 |\n+---+---+\n",
           " x | y\n---+---\n 1.5 | -2\n 3 | 400\n",
           "x,tags,y\n1.5,1|2|3,-2\n3,a,400\n",
           "x\ty\nu\t1.5\t-2\nv\t3\t400\n",
           "x;y\n1;1,5;-2\n2;3;400\n",
           "CustomerID,x,order_date,y\n7,1.5,20240131,-2\n9,3,20240201,400\n",
           "x,y\n$1.50,-200%\n$3,40000 %\n",
           "x;y\n1,50 €;-2\n3 €;400\n",
       }) {
    check_reads(text, {"x", "y"}, {1.5, -2, 3, 400});
  }
}

TEST_CASE("text: the header is optional") {
  check_reads("1,2\n3,4\n", {"column 1", "column 2"}, {1, 2, 3, 4});
  check_reads("a,1\nb,2\n", {"column 2"}, {1, 2});
  check_reads("My title\n1,2\n3,4\n", {"column 1", "column 2"}, {1, 2, 3, 4});
  check_reads("7", {"column 1"}, {7});
  check_reads("A title\nbody mass\n1\n2\n", {"body mass"}, {1, 2});
  check_reads("x,y,2020\n1,2,3\n", {"x", "y", "2020"}, {1, 2, 3});
  check_reads("Na\n1\n", {"Na"}, {1});
  check_reads(",0,1\n0,5,6\n1,7,8\n", {"0", "1"}, {5, 6, 7, 8});
}

TEST_CASE("text: notes say what is left out, and what may be no row") {
  check_says(load("a,x,b\nu,1,v\n").notes, R"(left out the text columns "a", "b")");
  check_says(load("1,,2\n3,,4\n").notes, "left out the empty column 2");
  check_says(load(",x\n0,5\n").notes, "left out column 1, an unnamed index");
  check_says(load("Title\n\nx,y\n1,2\n").notes, "skipped 1 title line");
  check_says(load("x,y\n1,2\n#3,4\n").notes, "t:3: skipped this # comment line");
  check_says(load("0\n1.5\n2.5\n").notes, "t:1: read this line as a row");
  check_says(load("id,x\n1,5\n").notes, R"(left out the column "id", named like an identifier)");
  CHECK(load("x,y,\n1,2,\n").notes.empty());
  check_says(load("x\n1\n\n2\n").notes, "t:3: skipped this blank line");
}

TEST_CASE("text: a header that may be a row with one stray word has a note") {
  for (const char* text : {"15x\n2\n3\n", "ann,about 1.5\nbob,2\n"}) {
    check_says(load(text).notes, "t:1: read this line as a header");
  }
  check_says(load("body mass\noops\n2\n").notes, "t:2: read this line as a header");
  CHECK(load("x1\n2\n3\n").notes.empty());
  CHECK(load("1st,2nd\n2,3\n").notes.empty());
}

TEST_CASE("text: a ragged row is named by its line") {
  check_refuses("x,y\n1,2\n\n3\n", "t:4: this row has 1 cell, but the header on line 1 has 2");
  check_refuses("x,y\r\n1,2,3\r\n4,5,6\r\n", "t:2: this row has 3 cells");
  check_refuses("name,x\nann,1,5\nbob,2,5\n", "t:2: this row has 3 cells");
  check_refuses("x,y,z\n1,2,3\n4,5\n6,7\n", "t:3: this row has 2 cells");
  check_refuses("x y z\n1 2\n3 4 5\n", "t:2: this row has 2 cells");
  check_refuses("1,2\n3,4,5\n6,7,8\n", "t:1: this row has 2 cells, but line 2 has 3");
  check_refuses("a,b,x,y\nu,v,1\nu,v,2,3\nu,v,4,5\n", "t:2: this row has 3 cells");
  check_refuses("a,x\n\"u\r\nv\",1\nw,2,3\n", "t:4: this row has 3 cells");
  check_refuses("x,a\n1,u\n2,\"v\n3,w\n", "t:3: a quote is never closed");
  check_refuses("x,a\n1,\"u\n2,\"v\"\n", "t:2: a quote is never closed");
}

TEST_CASE("text: one stray word drops neither its column nor its row") {
  check_refuses("x,y\n1,2\n3,oops\n", R"(t:3: column "y" is "oops", which is not a number)");
  check_refuses("x,y\n1,oops\n3,4\n", R"(t:2: column "y" is "oops")");
  check_refuses("1,oops\n3,4\n", R"(t:1: column 2 is "oops")");
  check_refuses("x\noops\n3\n", R"(t:2: column "x" is "oops")");
  check_refuses("x y z\nu v 3\n4 5 6\n", R"(t:2: column "x" is "u")");
  check_refuses("x,y\ncm,kg\n3,4\n", R"(t:2: column "x" is "cm")");
  check_refuses("x,y\n1,2\n#DIV/0!,4\n", R"(t:3: column "x" is "#DIV/0!")");
  check_refuses("#REF!\n2\n3\n", R"(t:1: column 1 is "#REF!")");
  check_refuses("ann,#REF!\nbob,2\n", R"(t:1: column 2 is "#REF!")");
  check_refuses(",x\nann,oops\nbob,2\n", R"(t:2: column "x" is "oops")");
  check_refuses("name x\nann oops\nbob 2\n", R"(t:2: column "x" is "oops")");
  check_refuses("name,x\n\nann,oops\n\nbob,2\n\ncid,3\n", R"(t:3: column "x" is "oops")");
  check_refuses("x,y\n1,2\n3,4\u00a0\x1b\n5,6\n7,8\n9,10\n11,12\n", R"(is "4<U+00A0><U+001B>")");
  check_says(load("x,y\n1,2\n3,0x10\n", dropping()).error, "t:3:");
}

TEST_CASE("text: Fortran's exponents of three digits have no letter") {
  CHECK(load("0.125-300 -1.500+100 .250+101\n").values == Values{0.125e-300, -1.5e100, 0.25e101});
  CHECK(load("0." + std::string(58, '5') + "-100").values == Values{5.555555555555555555e-101});
  check_refuses("x\n1\n0.125+999\n", "not a finite number");
  for (const std::string cell : {"0.5-100", "10.125-100", "0.125-10", "0.125-010", "0.125-1x0"}) {
    check_refuses("x\n1\n" + cell + '\n', "t:3: column \"x\" is \"" + cell);
  }
}

TEST_CASE("text: empty and non-finite cells are refused or dropped") {
  CHECK(load("x,y\n1,2\n,4\n").error ==
        R"(t:3: column "x" is empty; fill it in, or pass --missing drop)");
  for (const std::string cell :
       {"", "NA", "nan", "-NaN", "inf", "-Infinity", "#N/A", "\\N", "1e999"}) {
    const std::string text = "x,y,a\n" + cell + ",2,u\n3,4,\n";
    check_refuses(text, "t:2: column \"x\" is");
    check_refuses(text, "--missing drop");
    CHECK(load(text, dropping()).values == Values{3, 4});
    check_says(load(text, dropping()).notes, "dropped 1 of 2 rows");
  }
  check_says(load("x,y\n1,\n,2\n", dropping()).error, "every row has");
}

TEST_CASE("text: values round once, to the type that is read") {
  // Just above halfway between two floats; by way of a double it would round down.
  CHECK(load<float>("1.00000005960464477539062500001").values == Values{1 + 0x1p-23});
  CHECK(load<float>("1e-60 1e-45").values == Values{0, 0x1p-149});
  CHECK(load("1e-400 1e-99999 5e-324 1e39").values == Values{0, 0, 0x1p-1074, 1e39});
  CHECK(load<float>("x\n1\n1e39\n").error ==
        R"(t:3: column "x" is "1e39", which is too large for f32; pass --precision f64)");
}

TEST_CASE("text: decimals of any length have the values that the C library gives") {
  std::mt19937 random(1);
  // The double nearest to the first is halfway between two floats, and the number itself is not.
  Names cells = {"8.00000524520874", "16777217", "-0.0", "999999999999999", "9007199254740993"};
  while (cells.size() < 20'000) {
    std::string cell(1 + random() % 18, '0');
    for (char& digit : cell) digit = static_cast<char>('0' + random() % 10);
    cell.insert(random() % (cell.size() + 1), ".");
    cells.push_back(random() % 2 == 0 ? cell : '-' + cell);
  }
  std::string text;
  Values floats;
  Values doubles;
  for (const std::string& cell : cells) {
    text += cell + '\n';
    floats.push_back(std::stof(cell));
    doubles.push_back(std::stod(cell));
  }
  CHECK((bytes_of(load<float>(text).values) == bytes_of(floats)));
  CHECK((bytes_of(load<double>(text).values) == bytes_of(doubles)));
}

TEST_CASE("text: --columns picks by number or name, in its own order") {
  const std::string text = "a,b c,2020,d,d,e\n1,2,3,4,5,oops\n";
  CHECK(load(text, picking("4-5,1")).values == Values{4, 5, 1});
  CHECK(load(text, picking("2020, b c")).names == Names{"2020", "b c"});
  CHECK(load("x,y\n1,\n2,oops\n3,4\n", picking("x")).values == Values{1, 2, 3});
  check_says(load(text, picking("e")).error, R"(t:2: column "e" is "oops")");
  check_says(load(text, picking("z")).error, R"(no column is named "z"; the columns are "a")");
  check_says(load(text, picking("0")).error, "numbered 1 to 6");
  check_says(load(text, picking("5-7")).error, "numbered 1 to 6");
  check_says(load(text, picking("3-1")).error, "backwards");
  check_says(load(text, picking("1,1-2")).error, "twice");
  check_says(load(text, picking("1,a")).error, "mixes names and numbers");
  check_says(load(text, picking("d")).error, "several columns");
  check_says(load(text, picking("1,")).error, "empty item");
  check_says(load("1,2\n", picking("x")).error, "no header");
}

TEST_CASE("text: what is no table is refused by cause") {
  const ScratchFolder folder;
  check_says(load_file(folder / "absent.csv").error, "absent.csv: no such file");
  check_says(load_file(folder.path()).error, "this is a folder");
  check_refuses("", "t: the file is empty");
  check_refuses("\n# note\n", "only blank lines and comments");
  check_refuses("x,y\n", "t:1: no rows follow the header");
  check_refuses("x:y\n1:2\n", "no column holds numbers");
  check_refuses("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 5\n", "Matrix Market");
  check_refuses(std::string(max_table_columns, ',') + "1\n",
                "t:1: this row has more than 16777216 cells");
  check_refuses("Unnamed: 0,a\n0,u\n1,v\n", "no column holds numbers");
  check_refuses("\x1f\x8b\x08", "gzip");
  check_refuses("PK\x03\x04", ".xlsx");
  check_refuses(bytes_of<float>({1, 2, 3}), "--raw");
}

TEST_CASE("text: a long file reads alike on any number of threads") {
  constexpr int rows = 60'000;
  std::string text = "x,note,y\r\n";
  Values kept;
  for (int row = 0; row < rows; ++row) {
    // Column y starts far below the lines that decide the layout.
    const bool complete = row > 5000 && row % 7 != 0;
    text += std::to_string(row) + ",\"a\r\nb\"," + (complete ? "0.5" : "") + "\r\n";
    if (complete) kept.insert(kept.end(), {static_cast<double>(row), 0.5});
  }
  for (const int threads : {1, 3}) CHECK(load(text, dropping(threads)).values == kept);
  check_says(load(text + "1,c,oops\r\n", dropping()).error, "t:120002:");
  check_says(load<float>(text + "1,c,1e39\r\n", dropping(3)).error, "t:120002:");
}

TEST_CASE("text: line numbers survive a CRLF at the end of a buffer") {
  for (const std::string first : {"1", "10", "100"}) {
    std::string text = first;
    for (int row = 0; row < 50'000; ++row) text += "\r\n1";
    check_refuses(text + "\r\noops\r\n", "t:50002:");
  }
}

TEST_CASE("text: padding after a quoted cell may straddle the end of a buffer") {
  constexpr std::size_t buffer_bytes = std::size_t{128} * 1024;
  for (std::size_t length = buffer_bytes - 10; length < buffer_bytes; ++length) {
    check_reads("a,x\n\"u\n" + std::string(length, 'u') + "\"\u00a0,1\nv,2\n", {"x"}, {1, 2});
  }
}

TEST_CASE("text: a row may be longer than a buffer") {
  std::string row = "1";
  for (int column = 1; column < 80'000; ++column) row += ",1";
  CHECK(load(row + '\n' + row).values == Values(160'000, 1));
}

TEST_CASE("text: a pipe reads as a file does") {
  int ends[2];
  REQUIRE(::pipe(ends) == 0);
  REQUIRE(::write(ends[1], "x,y\n1,2\n", 8) == 8);
  ::close(ends[1]);
  CHECK(load_file("/dev/fd/" + std::to_string(ends[0])).values == Values{1, 2});
  ::close(ends[0]);
}

TEST_CASE("text: published tables" * doctest::skip(lacks_public_data())) {
  const auto sum = [](const Values& values) {
    return std::accumulate(values.begin(), values.end(), 0.0);
  };
  const Table iris = load_file(public_data("tables/iris.csv"));
  CHECK(iris.values.size() == 150 * 4);
  CHECK(sum(iris.values) == doctest::Approx(2078.7).epsilon(1e-12));

  const auto penguins = public_data("tables/penguins.csv");
  check_says(load_file(penguins).error, R"(penguins.csv:5: column "bill_length_mm" is empty)");
  CHECK(load_file(penguins, dropping()).values.size() == 342 * 4);

  const Table nist = load_file(public_data("strd/NumAcc4.dat"));
  CHECK(nist.values.size() == 1001);
  CHECK(std::abs(sum(nist.values) / 1001 - 10000000.2) < 1e-5);
}

}  // namespace
}  // namespace scfree::io::test
