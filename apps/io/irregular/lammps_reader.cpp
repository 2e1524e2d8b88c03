#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "io/cell.hpp"
#include "io/irregular/particle_formats.hpp"
#include "io/irregular/sorted_ids.hpp"

namespace scfree::io {
namespace {

/// An atom's line is: id, [molecule], type, [charge], x, y, z, and maybe three image flags.
struct AtomStyle {
  std::string_view name;
  bool has_molecule;
  bool has_charge;

  int columns() const { return 5 + has_molecule + has_charge; }
};

constexpr AtomStyle atomic{"atomic", false, false};
constexpr AtomStyle charge{"charge", false, true};
constexpr AtomStyle molecular{"molecular", true, false};
constexpr AtomStyle full{"full", true, true};
constexpr AtomStyle styles[] = {
    atomic, charge, molecular, {"bond", true, false}, {"angle", true, false}, full};

constexpr std::string_view other_styles[] = {
    "amoeba",    "body",   "bpm",  "dielectric", "dipole",   "dpd",  "edpd",      "electron",
    "ellipsoid", "hybrid", "line", "mdpd",       "oxdna",    "peri", "rheo",      "smd",
    "sph",       "sphere", "spin", "tdpd",       "template", "tri",  "wavepacket"};

constexpr std::string_view style_advice = "use atomic, charge, molecular, bond, angle or full";

bool starts_with_number(std::string_view text) { return looks_numeric(classify(take_word(text))); }

/// The keyword that ends a header line, whatever stands for its numbers; empty if it is not needed.
std::string_view keyword_of(std::string_view line) {
  constexpr std::string_view keywords[] = {
      "atoms", "atom types", "xy xz yz", "xlo xhi", "ylo yhi", "zlo zhi", "avec", "bvec", "cvec"};
  std::string words = lower_case(take_word(line));
  while (!trim(line).empty()) words.append(" ").append(lower_case(take_word(line)));
  for (const std::string_view keyword : keywords) {
    if (words.ends_with(fmt::format(" {}", keyword))) return keyword;
  }
  return {};
}

class LammpsReader {
 public:
  explicit LammpsReader(const TextFile& text) : text_(text), scanner_(text, "#") {}

  Atoms read() && {
    read_header();
    do {
      const std::string section = lower_case(scanner_.rest());
      if (section == "atoms") read_atoms();
      if (section == "velocities") read_velocities();
      if (section == "masses") read_masses();
      has_labels_ |= section == "atom type labels";
    } while (scanner_.next_line());
    if (atoms_.positions.empty()) {
      scanner_.fail("there is no Atoms section; check that the file is complete");
    }
    return std::move(atoms_);
  }

 private:
  /// Stops at the name of the first section.
  void read_header() {
    scanner_.next_raw_line();  // The title.
    bool has_begun = false;
    while (scanner_.next_line()) {
      const std::string_view keyword = keyword_of(scanner_.rest());
      // A second line of title may end in "atoms" too, but then has more words.
      const bool could_be_title = !has_begun && count_words(scanner_.rest()) > 2;
      if (starts_with_number(scanner_.rest()) || (!keyword.empty() && !could_be_title)) {
        read_header_line(keyword);
        has_begun = true;
      } else if (has_begun) {
        break;
      }
    }
    if (count_ == 0) {
      refuse_format(
          text_, R"(is neither XYZ, which starts with the number of atoms alone, nor LAMMPS data, )"
                 R"(which has a line "N atoms" below a title; convert it to one of them)");
    }
    const auto sides = std::count(has_side_.begin(), has_side_.end(), true);
    if (sides == 3) atoms_.box = {edges_[0], edges_[4], edges_[8]};
    if (sides == 1 || sides == 2) {
      scanner_.fail("the header above lacks a side of the box; give xlo xhi, ylo yhi and zlo zhi");
    }
  }

  void read_header_line(std::string_view keyword) {
    if (scanner_.rest().ends_with(',') || scanner_.rest().ends_with(';')) {
      scanner_.fail("this line ends in a comma or semicolon; put only blanks between words");
    }
    if (keyword.empty()) return;
    if (keyword == "atoms") {
      count_ = scanner_.count("atoms", atomic.columns(), most_items);
      if (count_ == 0) scanner_.fail("the file has no atoms; give it one or more");
    }
    if (keyword == "atom types") types_ = scanner_.integer("the number of atom types", 1);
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
    if (count_words(scanner_.rest()) != count_words(keyword)) {
      scanner_.fail("unexpected {} before {}; correct the line", quote(scanner_.word()), keyword);
    }
    // Checked at every line, so that a refusal names the line at fault.
    box_of(edges_, scanner_);
  }

  /// Whether `word` is the number of a type, or a label for one.
  bool is_type(std::string_view word) const {
    if (const auto type = to_integer(word)) return *type >= 1 && *type <= types_;
    return !word.empty() && !looks_numeric(classify(word));
  }

  std::optional<AtomStyle> style_in_comment() const {
    const std::size_t mark = scanner_.line().find('#');
    if (mark == std::string_view::npos) return std::nullopt;
    std::string_view comment = scanner_.line().substr(mark + 1);
    const std::string_view word = take_word(comment);
    // An accelerated style has a suffix, as in atomic/kk.
    const std::string name = lower_case(word.substr(0, word.find('/')));
    for (const AtomStyle& style : styles) {
      if (style.name == name) return style;
    }
    if (std::count(std::begin(other_styles), std::end(other_styles), name) > 0) {
      scanner_.fail("atom style {} is not supported; {}", quote(word), style_advice);
    }
    return std::nullopt;
  }

  AtomStyle style_of_columns() const {
    LineScanner lines = scanner_.ahead();
    lines.need_line("an atom");
    const int columns = count_words(lines.rest());
    const auto fits = [&](AtomStyle style) {
      return columns == style.columns() || columns == style.columns() + 3;
    };
    if (fits(atomic)) return atomic;
    if (fits(full)) return full;
    if (!fits(charge)) {
      lines.fail("no supported atom style has {} columns; {}", columns, style_advice);
    }
    // Both have x, y and z in the same columns. The third is a type or a charge.
    std::int64_t left = count_;
    do {
      lines.word();
      lines.word();
      if (!is_type(lines.word())) return charge;
    } while (--left > 0 && lines.next_line());
    return molecular;
  }

  void read_atoms() {
    if (!atoms_.positions.empty()) scanner_.fail("this is a second Atoms section; remove one");
    const std::int64_t line = scanner_.line_number();
    const std::optional<AtomStyle> named = style_in_comment();
    const AtomStyle style = named ? *named : style_of_columns();
    std::vector<std::uint64_t> ids;
    std::vector<int> species;
    std::vector<double> positions;
    SpeciesNumbers numbers;
    bool has_numbered_type = false;
    std::int64_t first_label_line = 0;
    for (std::int64_t atom = 0; atom < count_; ++atom) {
      scanner_.need_line("an atom");
      const int columns = count_words(scanner_.rest());
      ids.push_back(scanner_.integer("an atom id", 0));
      if (columns != style.columns() && columns != style.columns() + 3) {
        scanner_.fail(
            R"(an atom of style {} has {} columns, or {} with image flags, not {}; correct the )"
            R"(line, or the style in "Atoms # style")",
            style.name, style.columns(), style.columns() + 3, columns);
      }
      if (style.has_molecule) scanner_.integer("a molecule id");
      const std::string_view type = scanner_.word();
      if (!is_type(type)) {
        scanner_.fail(R"({} is not an atom type; check it against "atom types" and the atom style)",
                      quote(type));
      }
      if (to_integer(type)) {
        has_numbered_type = true;
      } else if (first_label_line == 0) {
        first_label_line = scanner_.line_number();
      }
      species.push_back(numbers.number_of(type, atoms_));
      if (style.has_charge) scanner_.number("a charge");
      for (const double coordinate : read_position()) positions.push_back(coordinate);
    }
    check_section_ends("atoms");
    if (has_numbered_type && first_label_line > 0 && !has_labels_) {
      scanner_.file().fail(first_label_line,
                           "this atom's type is a word, but others are numbers; correct it, or "
                           "list it under Atom Type Labels");
    }

    order_ = order_by_id(ids);
    if (order_.repeated) {
      scanner_.file().fail(
          line, fmt::format("two atoms have the id {}; renumber them", *order_.repeated));
    }
    for (const Index atom : order_.items) {
      atoms_.species.push_back(species[atom]);
      for (int axis = 0; axis < 3; ++axis) atoms_.positions.push_back(positions[3 * atom + axis]);
    }
  }

  std::array<double, 3> read_position() {
    std::array<double, 3> position{};
    for (double& coordinate : position) coordinate = scanner_.number("a coordinate");
    if (scanner_.rest().empty()) return position;
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t image = scanner_.integer("an image flag");
      if (image == 0) continue;
      if (!atoms_.box) scanner_.fail("image flags need a box; give its bounds in the header");
      position[axis] += static_cast<double>(image) * (*atoms_.box)[axis];
      if (!std::isfinite(position[axis])) scanner_.fail("the image is not finite; check its flags");
    }
    return position;
  }

  void read_velocities() {
    if (atoms_.positions.empty()) scanner_.fail("Velocities comes before Atoms; swap them");
    atoms_.velocities.resize(atoms_.positions.size());
    std::vector<bool> is_given(count_);
    for (std::int64_t left = count_; left > 0; --left) {
      scanner_.need_line("a velocity");
      const std::int64_t id = scanner_.integer("an atom id", 0);
      const Index atom = order_.ids.find(id);
      if (atom < 0) scanner_.fail("atom {} is not in Atoms; correct the id", id);
      if (is_given[atom]) scanner_.fail("atom {} has a velocity already; correct the id", id);
      is_given[atom] = true;
      for (int axis = 0; axis < 3; ++axis) {
        atoms_.velocities[3 * atom + axis] = scanner_.number("a velocity");
      }
    }
    check_section_ends("velocities");
  }

  void check_section_ends(std::string_view things) const {
    LineScanner lines = scanner_.ahead();
    if (lines.next_line() && starts_with_number(lines.rest())) {
      lines.fail("there are more {} than the header's {}; correct it", things, count_);
    }
  }

  void read_masses() {
    for (LineScanner lines = scanner_.ahead(); lines.next_line();) {
      lines.word();
      if (!starts_with_number(lines.rest())) return;
      if (lines.number("a mass") != 1) {
        atoms_.notes.push_back(scanner_.file().message(mass_note));
        return;
      }
    }
  }

  const TextFile& text_;
  LineScanner scanner_;
  Atoms atoms_;
  IdOrder order_;
  std::int64_t count_ = 0;
  std::int64_t types_ = most_items;
  std::array<double, 9> edges_{1, 0, 0, 0, 1, 0, 0, 0, 1};
  std::array<bool, 3> has_side_{};
  bool has_labels_ = false;
};

}  // namespace

Atoms read_lammps_data(const TextFile& text) { return LammpsReader(text).read(); }

}  // namespace scfree::io
