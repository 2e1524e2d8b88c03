#include <random>

#include <fmt/format.h>

#include "io/text/column_statistics.hpp"
#include "table_fixtures.hpp"

namespace scfree::io::test {
namespace {

/// A random table with all that could mislead a thread that starts in the middle of it. It keeps
/// its own count of lines and rows.
class AwkwardTable {
 public:
  explicit AwkwardTable(unsigned seed) : random_(seed), separator_(any({",", ";", "\t", " "})) {
    if (one_in(2)) add_line("A title");
    add_line("name|x|y");
    for (int row = 0; row < 8; ++row) add_row("a|1|2");
    for (int line = 0; line < 30; ++line) add_any_line();
    if (one_in(2)) add_row("Total|1|2");
    if (one_in(2)) add_line("# the end");
    if (one_in(2)) text.erase(text.find_last_not_of("\r\n") + 1);
  }

  std::string text;
  std::vector<std::int64_t> row_lines;
  std::vector<std::int64_t> faulty_lines;

 private:
  bool one_in(unsigned count) { return random_() % count == 0; }
  std::string any(const Names& choices) { return choices[random_() % choices.size()]; }

  /// `|` stands for the separator, and a line feed for any line end.
  void add_line(const std::string& line) {
    for (const char character : line + '\n') {
      if (character == '\n') {
        text += text.ends_with('\r') ? any({"\r", "\r\n"}) : any({"\n", "\r", "\r\n"});
        ++next_line_;
      } else {
        text += character == '|' ? separator_ : std::string(1, character);
      }
    }
  }

  void add_row(const std::string& row) {
    row_lines.push_back(next_line_);
    add_line(row);
  }

  void add_any_line() {
    if (one_in(80)) {
      faulty_lines.push_back(next_line_);
      add_line(any({"a|1", "a|1|2|3", "\"a\nb\"c|1|2"}));
    } else if (one_in(3)) {
      add_row(any({"7|-1.250|3", "0|.5|123456789012345678", "1|2|3.0"}));
    } else if (one_in(20)) {
      add_row("\"\"||");
    } else if (one_in(4)) {
      add_line(any({"", "  ", "# note", "#a|\"1|2", "-----"}));
    } else {
      const std::string name = any({"a", "Total", "sep=", "5\"", "\"a|b\"", "\"a\"\"\n\"\"b\"",
                                    "\"\n\n# b\n\"", "\"a\nb|1|2\nc|3|4\nd\""});
      const Names numbers = {"1", "2.5", "\"1,5\"", "\"1,234\"", "NA", "\"\"", "(3)", "oops"};
      const std::string x = any(numbers);
      add_row(fmt::format("{}|{}|{}", name, x, any(numbers)));
    }
  }

  std::mt19937 random_;
  std::string separator_;
  std::int64_t next_line_ = 1;
};

/// All of the statistics but their blocks.
std::string describe(const TextStatistics& statistics) {
  std::string text;
  for (const auto& line : {statistics.last_row, statistics.empty_row, statistics.blank_line,
                           statistics.comment, statistics.row_like_comment})
    text += line ? fmt::format("{}@{} ", line->line, line->offset) : "none ";
  for (const auto [traits, lead_of_words] : statistics.columns)
    text += fmt::format("\n{:x} {}", traits, lead_of_words);
  return text;
}

/// The line of each row, as read from the start of its block.
std::vector<std::int64_t> row_lines(const InputFile& file, Dialect dialect,
                                    const TextStatistics& statistics) {
  std::vector<std::int64_t> lines;
  for (const TextBlock& block : statistics.blocks) {
    RecordReader reader(file, dialect, block.start);
    for (std::int64_t row = 0; row < block.rows && reader.next_row(true); ++row) {
      lines.push_back(reader.position().line);
    }
  }
  return lines;
}

TEST_CASE("property: the statistics are the same however the text is split over threads") {
  const ScratchFolder folder;
  for (unsigned seed = 0; seed < 100; ++seed) {
    const AwkwardTable table(seed);
    INFO("seed ", seed, "\n", table.text);
    const TextFile text = decode_text(InputFile(folder.write("t", table.text)), "", "");
    const TextLayout layout = detect_layout(text, {}, TextUse::table);

    const auto outcome = [&](int threads, std::int64_t part_bytes) -> std::string {
      try {
        const TextStatistics statistics = gather_statistics(text.file, layout, threads, part_bytes);
        CHECK(table.faulty_lines.empty());
        CHECK(row_lines(text.file, layout.dialect, statistics) == table.row_lines);
        return describe(statistics);
      } catch (const InputError& error) {
        REQUIRE(!table.faulty_lines.empty());
        check_says(error.what(), fmt::format("t:{}: ", table.faulty_lines.front()));
        return error.what();
      }
    };
    const std::string in_one_part = outcome(1, text.file.size());
    CHECK(outcome(1, 1 + seed % 20) == in_one_part);
    CHECK(outcome(2, 20 + seed) == in_one_part);
    CHECK(outcome(5, 1 + seed % 30) == in_one_part);
  }
}

}  // namespace
}  // namespace scfree::io::test
