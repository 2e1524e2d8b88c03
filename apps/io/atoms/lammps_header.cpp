#include "io/atoms/lammps_header.hpp"

#include <algorithm>
#include <utility>

#include "io/atoms/particle_formats.hpp"
#include "io/text/cell.hpp"

namespace scfree::io {
namespace {

/// The keyword that ends a header line, whatever stands for its numbers; empty if it is not needed.
std::string_view keyword_of(std::string_view line) {
  constexpr std::string_view keywords[] = {
      "atoms", "atom types", "xy xz yz", "xlo xhi", "ylo yhi", "zlo zhi", "avec", "bvec", "cvec"};
  const std::string words = plain_words(line);
  const auto ends_line = [&](std::string_view keyword) {
    return words.ends_with(fmt::format(" {}", keyword));
  };
  for (const std::string_view keyword : keywords) {
    if (ends_line(keyword)) return keyword;
  }
  const auto* const topology = std::ranges::find_if(lammps_topologies, ends_line);
  return topology == lammps_topologies.end() ? "" : *topology;
}

/// `write_data` ends its title in "units = real", or the like.
std::string units_in(std::string_view title) {
  constexpr std::string_view key = " units = ";
  const std::string words = ' ' + plain_words(title);
  const std::size_t at = words.rfind(key);
  if (at == words.npos) return {};
  const std::size_t first = at + key.size();
  return words.substr(first, words.find_first_of(" ,;", first) - first);
}

class HeaderReader {
 public:
  HeaderReader(const TextFile& text, LineScanner& scanner) : text_(text), scanner_(scanner) {}

  LammpsHeader read() && {
    scanner_.next_raw_line();
    header_.units = units_in(scanner_.line());
    bool has_begun = false;
    while (scanner_.next_line()) {
      const std::string_view keyword = keyword_of(scanner_.rest());
      // A second line of title may end in "atoms" too, but then has more words.
      const bool could_be_title = !has_begun && count_words(scanner_.rest()) > 2;
      if (starts_with_number(scanner_.rest()) || (!keyword.empty() && !could_be_title)) {
        read_line(keyword);
        has_begun = true;
      } else if (has_begun) {
        break;
      } else if (header_.units.empty()) {
        header_.units = units_in(scanner_.line());
      }
    }
    if (header_.atoms == 0) {
      refuse_format(
          text_, R"(is neither XYZ, which starts with the number of atoms alone, nor LAMMPS data, )"
                 R"(which has a line "N atoms" below a title; convert it to one of them)");
    }
    const auto sides = std::ranges::count(has_side_, true);
    if (sides == 3) header_.box = {edges_[0], edges_[4], edges_[8]};
    if (sides == 1 || sides == 2) {
      scanner_.fail("the header above lacks a side of the box; give xlo xhi, ylo yhi and zlo zhi");
    }
    return std::move(header_);
  }

 private:
  void read_line(std::string_view keyword) {
    if (scanner_.rest().ends_with(',') || scanner_.rest().ends_with(';')) {
      scanner_.fail("this line ends in a comma or semicolon; put only blanks between words");
    }
    if (keyword.empty()) return;
    if (keyword == "atoms") {
      constexpr int min_columns = 5;
      header_.atoms = scanner_.count("atoms", min_columns, max_items);
      if (header_.atoms == 0) scanner_.fail("the file has no atoms; give it one or more");
    } else if (keyword == "atom types") {
      header_.types = scanner_.integer("the number of atom types", 1);
    } else if (std::ranges::count(lammps_topologies, keyword) > 0) {
      if (scanner_.integer(fmt::format("the number of {}", keyword), 0) > 0)
        header_.topologies.emplace(keyword);
    } else {
      read_edges(keyword);
    }
    if (count_words(scanner_.rest()) != count_words(keyword)) {
      scanner_.fail("unexpected {} before {}; correct the line", quote(scanner_.word()), keyword);
    }
    // Checked at every line, so that a refusal names the line at fault.
    box_of(edges_, scanner_);
  }

  void read_edges(std::string_view keyword) {
    if (keyword == "xy xz yz") {
      for (const int at : {3, 6, 7}) edges_[at] = scanner_.number("a tilt");
    }
    constexpr std::string_view bounds[] = {"xlo xhi", "ylo yhi", "zlo zhi"};
    constexpr std::string_view vectors[] = {"avec", "bvec", "cvec"};
    for (int axis = 0; axis < 3; ++axis) {
      if (keyword == bounds[axis]) {
        const double low = scanner_.number("a bound of the box");
        edges_[4 * axis] = scanner_.number("a bound of the box") - low;
      } else if (keyword == vectors[axis]) {
        for (int along = 0; along < 3; ++along) {
          edges_[3 * axis + along] = scanner_.number("an edge of the box");
        }
      } else {
        continue;
      }
      has_side_[axis] = true;
    }
  }

  const TextFile& text_;
  LineScanner& scanner_;
  LammpsHeader header_;
  std::array<double, 9> edges_{1, 0, 0, 0, 1, 0, 0, 0, 1};
  std::array<bool, 3> has_side_{};
};

}  // namespace

bool LammpsHeader::is_type(std::string_view word) const {
  if (const auto type = to_integer(word)) return *type >= 1 && *type <= types;
  return !word.empty() && !looks_numeric(classify(word));
}

LammpsHeader read_lammps_header(const TextFile& text, LineScanner& scanner) {
  return HeaderReader(text, scanner).read();
}

bool starts_with_number(std::string_view text) { return looks_numeric(classify(take_word(text))); }

std::string plain_words(std::string_view line) {
  std::string words(take_word(line));
  while (!trim(line).empty()) words.append(" ").append(take_word(line));
  return lower_case(words);
}

std::string style_in_comment(const LineScanner& scanner) {
  const std::size_t mark = scanner.line().find('#');
  if (mark == std::string_view::npos) return {};
  std::string_view comment = scanner.line().substr(mark + 1);
  return lower_case(take_word(comment));
}

}  // namespace scfree::io
