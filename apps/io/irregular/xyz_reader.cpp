#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "io/cell.hpp"
#include "io/irregular/particle_formats.hpp"

namespace scfree::io {
namespace {

constexpr std::int64_t most_columns = 1'000'000;

/// Where an atom's line holds what; -1 where it does not. Plain XYZ has these defaults.
struct XyzColumns {
  int species = 0;
  int position = 1;
  int velocity = -1;
  int mass = -1;
  int count = 4;
  bool are_declared = false;
};

/// Removes a key or value from the start of `text`: a bare word, or all that is in quotes or
/// brackets, with them.
std::string_view take_token(std::string_view& text, bool is_value) {
  text = trim(text);
  std::size_t length = 0;
  if (text.starts_with('"') || (is_value && text.starts_with('\''))) {
    for (length = 1; length < text.size() && text[length] != text.front(); ++length) {
      if (text[length] == '\\') ++length;
    }
    ++length;
  } else if (is_value && (text.starts_with('[') || text.starts_with('{'))) {
    int depth = 0;
    do {
      const char letter = text[length++];
      depth += (letter == '[' || letter == '{') - (letter == ']' || letter == '}');
    } while (depth > 0 && length < text.size());
  } else {
    while (length < text.size() && !is_blank(text[length]) && (is_value || text[length] != '=')) {
      ++length;
    }
  }
  const std::string_view token = text.substr(0, length);
  text = trim(text.substr(token.size()));
  return token;
}

/// The items of a value, in lower case, however they are quoted, bracketed and separated.
std::vector<std::string> items_of(std::string_view value) {
  constexpr std::string_view punctuation = "\"'[]{},:";
  std::string spaced = lower_case(value);
  for (char& letter : spaced) {
    if (punctuation.find(letter) != punctuation.npos) letter = ' ';
  }
  std::vector<std::string> items;
  for (std::string_view rest = spaced; !trim(rest).empty();) items.emplace_back(take_word(rest));
  return items;
}

class XyzReader {
 public:
  explicit XyzReader(const TextFile& text) : scanner_(text) {}

  Atoms read() && {
    scanner_.need_line("the number of atoms");
    const std::int64_t count = scanner_.count("atoms", 3, most_items);
    if (count == 0) scanner_.fail("the file has no atoms; give it one or more");
    scanner_.next_raw_line();
    if (scanner_.rest().empty() && comment_is_double_spaced()) scanner_.next_raw_line();
    read_comment();
    for (std::int64_t atom = 0; atom < count; ++atom) {
      if (!scanner_.next_line()) {
        scanner_.fail(
            "the file ends after {} of {} atoms; check that it is complete, and that a comment "
            "line follows the count",
            atom, count);
      }
      read_atom();
    }
    if (has_masses_) note(mass_note);
    if (has_further_columns_) {
      note("the columns after x, y and z are ignored; name them in Properties= to use velocities");
    }
    if (scanner_.next_line()) {
      if (!to_integer(scanner_.rest())) {
        scanner_.fail("this line follows the last of {} atoms; correct the count, or remove it",
                      count);
      }
      note("only the first frame is used");
    }
    return std::move(atoms_);
  }

 private:
  void note(std::string_view text) { atoms_.notes.push_back(scanner_.file().message(text)); }

  /// Whether the next line is the comment of a file that has a blank line after each: it has one
  /// too, and is no atom, even one with a faulty coordinate.
  bool comment_is_double_spaced() const {
    LineScanner lines = scanner_.ahead();
    lines.next_raw_line();
    const bool has_keys = lines.rest().find('=') != std::string_view::npos;
    lines.word();
    int numbers = 0;
    for (int axis = 0; axis < 3; ++axis) numbers += looks_numeric(classify(lines.word()));
    return (has_keys || numbers < 2) && lines.next_raw_line() && lines.rest().empty();
  }

  void read_comment() {
    for (std::string_view rest = scanner_.rest(); !rest.empty();) {
      const std::string_view spelled = take_token(rest, false);
      if (!rest.starts_with('=')) continue;
      rest.remove_prefix(1);
      const std::string key = lower_case(spelled);
      const std::vector<std::string> items = items_of(take_token(rest, true));
      // Prose such as "lattice = 5.26" or "properties = none" is a plain comment.
      const bool is_prose = key == spelled && items.size() <= 1;
      if (key == "lattice" && !is_prose) read_lattice(items);
      if (key == "properties" && !is_prose) read_properties(items);
      const auto is_true = [](const std::string& flag) {
        return flag == "t" || flag == "true" || flag == "1";
      };
      if (key == "pbc" && !std::all_of(items.begin(), items.end(), is_true)) {
        note("pbc is not true on every axis, but the box is taken to be periodic on all three");
      }
    }
  }

  void read_lattice(const std::vector<std::string>& items) {
    if (items.size() != 9 && items.size() != 3) {
      scanner_.fail(R"(Lattice needs 9 numbers, not {}; write it as Lattice="8 0 0 0 8 0 0 0 8")",
                    items.size());
    }
    std::array<double, 9> edges{};
    const std::size_t stride = items.size() == 3 ? 4 : 1;
    for (std::size_t at = 0; at < items.size(); ++at) {
      edges[at * stride] = scanner_.to_number(items[at], "a number of Lattice");
    }
    // Writers give a molecule with no cell a lattice of zeros.
    if (edges != std::array<double, 9>{}) atoms_.box = box_of(edges, scanner_);
  }

  void read_properties(const std::vector<std::string>& items) {
    columns_ = {.species = -1, .position = -1, .count = 0, .are_declared = true};
    for (std::size_t at = 0; at < items.size(); at += 3) {
      const std::int64_t width = at + 2 < items.size() ? to_integer(items[at + 2]).value_or(0) : 0;
      if (width < 1 || width > most_columns - columns_.count) {
        scanner_.fail("Properties is not NAME:TYPE:COLUMNS at {}; write it as species:S:1:pos:R:3",
                      quote(items[at]));
      }
      add_property(items[at], static_cast<int>(width));
    }
    if (columns_.position < 0) scanner_.fail("Properties has no positions; add pos:R:3");
  }

  void add_property(const std::string& name, int width) {
    const int first = std::exchange(columns_.count, columns_.count + width);
    const bool is_position = name == "pos" || name == "positions";
    if (is_position || name == "velo" || name == "vel" || name == "velocities") {
      if (width != 3) scanner_.fail("{0} has {1} columns; write it as {0}:R:3", name, width);
      (is_position ? columns_.position : columns_.velocity) = first;
    }
    const bool tells_species = name == "z" || name == "element" || name == "type";
    if (name == "species" || (tells_species && columns_.species < 0)) columns_.species = first;
    if (name == "mass" || name == "masses") columns_.mass = first;
    if (name == "momenta") note("the momenta are ignored; give velocities as velo:R:3 to use them");
  }

  void read_atom() {
    words_.clear();
    while (!scanner_.rest().empty()) words_.push_back(scanner_.word());
    if (columns_.are_declared && std::ssize(words_) != columns_.count) {
      scanner_.fail("this atom has {} columns, but Properties names {}; make them agree",
                    words_.size(), columns_.count);
    }
    if (std::ssize(words_) < columns_.count) {
      scanner_.fail("expected an atom but found {}; write its species, x, y and z between blanks",
                    quote(trim(scanner_.line())));
    }
    has_further_columns_ |= std::ssize(words_) > columns_.count;

    const std::string_view name = columns_.species < 0 ? "X" : words_[columns_.species];
    atoms_.species.push_back(species_.number_of(name, atoms_));
    append(atoms_.positions, columns_.position, "a coordinate");
    if (columns_.velocity >= 0) append(atoms_.velocities, columns_.velocity, "a velocity");
    if (columns_.mass >= 0) has_masses_ |= scanner_.to_number(words_[columns_.mass], "a mass") != 1;
  }

  void append(std::vector<double>& values, int column, std::string_view what) const {
    for (int axis = 0; axis < 3; ++axis) {
      values.push_back(scanner_.to_number(words_[column + axis], what));
    }
  }

  LineScanner scanner_;
  Atoms atoms_;
  SpeciesNumbers species_;
  XyzColumns columns_;
  std::vector<std::string_view> words_;
  bool has_masses_ = false;
  bool has_further_columns_ = false;
};

}  // namespace

Atoms read_xyz(const TextFile& text) { return XyzReader(text).read(); }

}  // namespace scfree::io
