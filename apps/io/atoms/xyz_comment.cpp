#include "io/atoms/xyz_comment.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "io/atoms/particle_formats.hpp"

namespace scfree::io {
namespace {

constexpr std::int64_t max_columns = 1'000'000;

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

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

/// Release 0.1 writes exactly this line, and only for like atoms in reduced units.
bool is_of_first_release(std::string_view comment) {
  constexpr std::string_view ending = R"(" pbc="T T T" Properties=species:S:1:pos:R:3:velo:R:3)";
  if (!comment.starts_with("Lattice=\"") || !comment.ends_with(ending)) return false;
  comment.remove_suffix(ending.size());
  for (int at = 0; at < 9; ++at) {
    if ((take_word(comment) == "0") != (at % 4 != 0)) return false;
  }
  return comment.empty();
}

class CommentReader {
 public:
  CommentReader(const LineScanner& scanner, Atoms& atoms) : scanner_(scanner), atoms_(atoms) {}

  XyzColumns read() && {
    for (std::string_view rest = scanner_.rest(); !rest.empty();) {
      const std::string_view key = take_token(rest, false);
      if (!rest.starts_with('=')) continue;
      rest.remove_prefix(1);
      read_pair(key, items_of(take_token(rest, true)));
    }
    // With no lattice the user gives the box, and so asks for a periodic one.
    if (!is_periodic_ && atoms_.box) {
      atoms_.omissions.push_back({"pbc", "a box that is not periodic on every axis (pbc)"});
    }
    if (is_of_first_release(scanner_.rest())) {
      atoms_.model.epsilon = atoms_.model.sigma = atoms_.model.mass = {1, 1};
    }
    return std::move(columns_);
  }

 private:
  void read_pair(std::string_view spelled, const std::vector<std::string>& items) {
    const std::string key = lower_case(spelled);
    // Prose such as "lattice = 5.26" or "properties = none" is a plain comment.
    const bool is_prose = key == spelled && items.size() <= 1;
    if (key == "lattice" && !is_prose) read_lattice(items);
    if (key == "properties" && !is_prose) read_properties(items);
    if (key == "pbc") is_periodic_ = std::ranges::all_of(items, is_true);
    if (key == xyz_units_key) atoms_.model.units = only_item(key, items);
    for (const XyzParameter& parameter : xyz_parameters) {
      if (key != parameter.key) continue;
      (atoms_.model.*parameter.value).add(scanner_.to_number(only_item(key, items), key));
    }
  }

  std::string only_item(std::string_view key, const std::vector<std::string>& items) const {
    if (items.size() != 1) scanner_.fail("{} has {} values; give it one", key, items.size());
    return items.front();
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
      if (width < 1 || width > max_columns - columns_.count) {
        scanner_.fail("Properties is not NAME:TYPE:COLUMNS at {}; write it as species:S:1:pos:R:3",
                      quote(items[at]));
      }
      add_property(items[at], static_cast<int>(width));
    }
    if (columns_.position < 0) scanner_.fail("Properties has no positions; add pos:R:3");
  }

  void add_property(const std::string& name, int width) {
    const int first = std::exchange(columns_.count, columns_.count + width);
    const auto set = [&](int& column, int wanted) {
      if (width != wanted) scanner_.fail("{} has {} columns; give it {}", name, width, wanted);
      if (column >= 0) scanner_.fail("{} repeats an earlier property; rename one of them", name);
      column = first;
    };
    if (is_one_of(name, {"pos", "positions"})) set(columns_.position, 3);
    if (is_one_of(name, {"velo", "vel", "velocity", "velocities"})) set(columns_.velocity, 3);
    if (is_one_of(name, {"momenta", "momentum"})) set(columns_.momentum, 3);
    if (name == "species" || (name == "element" && columns_.species < 0)) columns_.species = first;
    if (name == "z") columns_.atomic_number = first;
    if (name == "type") columns_.type = first;
    if (is_one_of(name, {"vx", "vy", "vz"})) columns_.has_split_velocity = true;
    for (int column = first; column < first + width; ++column) {
      if (is_one_of(name, {"charge", "charges", "initial_charges", "q"}))
        columns_.charges.push_back(column);
      if (is_one_of(name, {"move_mask", "selective_dynamics"})) columns_.freedoms.push_back(column);
    }
    for (const XyzParameter& parameter : xyz_parameters) {
      if (parameter.column == (name == "mass" ? "masses" : name)) {
        set(columns_.parameters.emplace_back(parameter.value, -1).second, 1);
      }
    }
  }

  const LineScanner& scanner_;
  Atoms& atoms_;
  XyzColumns columns_;
  bool is_periodic_ = true;
};

}  // namespace

bool is_true(std::string_view flag) { return is_one_of(lower_case(flag), {"t", "true", "1"}); }

XyzColumns read_xyz_comment(const LineScanner& scanner, Atoms& atoms) {
  return CommentReader(scanner, atoms).read();
}

}  // namespace scfree::io
