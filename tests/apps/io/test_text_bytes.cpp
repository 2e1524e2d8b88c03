// From bytes to text: compression, encodings, and names that a spreadsheet could run.
#include <zlib.h>
#include <zstd.h>

#include <random>

#include "io/table/table_writer.hpp"
#include "io/text/escaping.hpp"
#include "table_fixtures.hpp"

namespace scfree::io::test {
namespace {

std::string gzip(std::string_view text) {
  const ScratchFolder folder;
  gzFile file = gzopen((folder / "z").c_str(), "wb1");
  gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  gzclose(file);
  return folder.read("z");
}

std::string zstd(std::string_view text) {
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
  return packed;
}

TEST_CASE("gzip and zstd give the rows of every frame, or an error") {
  std::mt19937 random(3);
  Values values(150'000);
  std::string text;
  for (double& value : values)
    text += std::to_string(static_cast<long>(value = random() % 100'000'000)) + '\n';
  for (const auto pack : {gzip, zstd}) {
    const std::string packed = pack(text);
    CHECK(load(packed).values == values);
    CHECK(load(pack(text.substr(0, 7)) + pack("") + pack(text.substr(7))).values == values);
    for (const std::size_t size : {std::size_t{5}, packed.size() / 2, packed.size() - 1})
      check_says(load(packed.substr(0, size)).error, "is cut short");
    check_says(load(packed + "some more text, which is not packed\n").error, "is damaged");
    check_says(load(pack("")).error, "empty once it is unpacked");
    CHECK(load(pack(utf16(u"\ufeffé\n1\n", false))).names == Names{"é"});
    CHECK(load(pack(npy("|u1", "(2,)", "\1\2"))).values == Values{1, 2});
  }
  std::string damaged = gzip(text);
  CHECK(load(damaged + std::string(512, '\0')).values == values);
  damaged[damaged.size() - 6] ^= 1;
  check_says(load(damaged).error, "wrong checksum");
}

TEST_CASE("text is read by its byte-order mark, by --encoding, or as UTF-8") {
  using namespace std::string_literals;
  check_reads("größ,\"a \"\"b\"\", c\"\n1,2\n", {"größ", "a \"b\", c"}, {1, 2});
  check_reads(utf16(u"\ufeffé,𝑥\n1,2\n", false), {"é", "𝑥"}, {1, 2}, told({"latin1"}));
  check_reads(
      "\xff\xfe\0\0x\0\0\0\n\0\0\0"
      "7\0\0\0"s,
      {"x"}, {7});
  check_reads("\xe2\xe5\xf1\n1\n", {"вес"}, {1}, told({"windows-1251"}));
  check_reads("\x95\x5c|x\n1|2\n", {"表", "x"}, {1, 2}, told({"shift_jis"}));
  check_refuses(utf16(u"x,y\n1,2\n", true), "--encoding utf-16");
  check_reads(utf16(u"x,y\n1,2\n", true), {"x", "y"}, {1, 2}, told({"utf-16be"}));
  check_refuses("x\n1\n", "--encoding \"klingon\" is unknown", told({"klingon"}));
  check_refuses(utf16(u"\ufeffx\n1\n2", false) + "3", "t:3:");

  std::u16string pairs = u"\ufeffa,x\n";
  for (int row = 0; row < 30'000; ++row) pairs += u"𝑥,1\n";
  CHECK(load(utf16(pairs, true), {.id = "a"}).values == Values(30'000, 1));
}

TEST_CASE("a name that does not decode changes no number, and an id that does not is refused") {
  const std::string text =
      "gr\xf6\xdf"
      "e,\x80,a\n1,2,\xe9\n";
  check_reads(text,
              {"gr\ufffd\ufffd"
               "e",
               "\ufffd"},
              {1, 2});
  check_says(load(text).notes, "--encoding");
  check_refuses(text, "t:2: column \"a\" is \"\ufffd\", an id that does not decode", {.id = "a"});
  CHECK(load(text, {.id = "a", .text = {"latin1"}}).error.empty());
  check_refuses("a,x\n\x81 b,1\n", "does not decode", {.id = "a", .text = {"shift_jis"}});
}

TEST_CASE("a formula stays text in a spreadsheet, and reads back") {
  CHECK(to_cell("=1+1") == "'=1+1");
  CHECK(to_cell("@a,\"b\"") == "\"'@a,\"\"b\"\"\"");
  for (const char* plain : {"-5", "+1e3", "it's", "'quoted'", "a=b"})
    CHECK(to_cell(plain) == plain);

  const Names names{"=1+1", "+a", "-b", "@c", "'=d", "''-e", "'f", "g|h", "#i", "\"j\""};
  const Values values(names.size(), -1.5);
  const ScratchFolder folder;
  write_table<double>(folder / "t.csv", names, values);
  check_says(folder.read("t.csv"), "\n-1.5,-1.5,");
  check_reads(folder.read("t.csv"), names, values);
}

}  // namespace
}  // namespace scfree::io::test
