#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "io/atoms/lammps_style.hpp"
#include "io/atoms/lammps_types.hpp"
#include "io/atoms/particle_formats.hpp"
#include "io/sorted_ids.hpp"

namespace scfree::io {
namespace {

/// A line of a section may start with a label, but then has a number too.
bool names_section(std::string_view line) {
  while (!trim(line).empty()) {
    if (starts_with_number(take_word(line))) return false;
  }
  return true;
}

/// Such a section, as Bond Coeffs, matters only where there are bonds, angles and so on.
bool describes_topology(std::string_view section) {
  constexpr std::string_view kinds[] = {"bond",     "angle",      "dihedral",
                                        "improper", "middlebond", "endbond"};
  return (section.ends_with(" coeffs") || section.ends_with(" type labels")) &&
         std::ranges::any_of(kinds,
                             [&](std::string_view kind) { return section.starts_with(kind); });
}

class LammpsReader {
 public:
  LammpsReader(const TextFile& text, std::string_view atom_style)
      : text_(text),
        atom_style_(atom_style),
        scanner_(text, "#"),
        header_(read_lammps_header(text, scanner_)),
        spellings_(text) {}

  Atoms read() && {
    atoms_.box = header_.box;
    while (!scanner_.rest().empty()) read_section();
    if (atoms_.positions.empty()) {
      scanner_.fail("there is no Atoms section; check that the file is complete");
    }
    name_species();
    atoms_.model = types_.model_of(atoms_.species_names, scanner_.file());
    for (const std::string_view name : lammps_topologies) {
      const std::string topology(name);
      if (header_.topologies.contains(topology)) atoms_.omissions.push_back({topology, topology});
    }
    if (has_charges_) atoms_.omissions.push_back({"charges", "charges"});
    if (!unknown_section_.empty())
      atoms_.omissions.push_back({"sections", "a section " + unknown_section_});
    return std::move(atoms_);
  }

 private:
  /// Goes from the name of a section to that of the next, or to the end.
  void read_section() {
    const std::string section = plain_words(scanner_.rest());
    if (section == "atoms") {
      read_atoms();
    } else if (section == "velocities") {
      read_velocities();
    } else {
      const std::string spelled = quote(scanner_.rest());
      const std::string style = style_in_comment(scanner_);
      while (scanner_.next_line() && !names_section(scanner_.rest())) {
        if (!read_line_of(section, style) && unknown_section_.empty()) unknown_section_ = spelled;
      }
    }
  }

  /// False for a section of unknown meaning.
  bool read_line_of(const std::string& section, std::string_view style) {
    if (section == "masses") {
      types_.read_mass(scanner_);
    } else if (section == "pair coeffs" || section == "pairij coeffs") {
      types_.read_pair(scanner_, style, section == "pairij coeffs");
    } else if (section == "atom type labels") {
      types_.read_label(scanner_);
    } else if (std::ranges::count(lammps_topologies, section) > 0) {
      header_.topologies.insert(section);
    } else {
      return describes_topology(section);
    }
    return true;
  }

  void read_atoms() {
    if (!atoms_.positions.empty()) scanner_.fail("this is a second Atoms section; remove one");
    const std::int64_t line = scanner_.line_number();
    const AtomStyle style = find_atom_style(scanner_, header_, atom_style_);
    std::vector<std::uint64_t> ids;
    std::vector<int> spellings;
    std::vector<double> positions;
    for (std::int64_t atom = 0; atom < header_.atoms; ++atom) {
      scanner_.need_line("an atom");
      const int columns = count_words(scanner_.rest());
      ids.push_back(scanner_.integer("an atom id", 0));
      if (!style.fits(columns)) {
        scanner_.fail(
            "an atom of style {} has {} columns, or {} with image flags, not {}; correct the "
            "line, or pass --atom-style",
            style.name, style.columns(), style.columns() + 3, columns);
      }
      if (style.has_molecule) scanner_.integer("a molecule id");
      spellings.push_back(read_spelling());
      if (style.has_charge) has_charges_ |= scanner_.number("a charge") != 0;
      for (const double coordinate : read_position()) positions.push_back(coordinate);
    }
    end_section("atoms");

    order_ = order_by_id(ids);
    if (order_.repeated) {
      scanner_.file().fail(
          line, fmt::format("two atoms have the id {}; renumber them", *order_.repeated));
    }
    for (const Index atom : order_.items) {
      atoms_.species.push_back(spellings[atom]);
      for (int axis = 0; axis < 3; ++axis) atoms_.positions.push_back(positions[3 * atom + axis]);
    }
  }

  /// The place of the atom's type in `spelled_types_`.
  int read_spelling() {
    const std::string_view type = types_.read_type(scanner_);
    const int place = spellings_.number_of(type, scanner_);
    if (place == std::ssize(spelled_types_))
      spelled_types_.push_back({std::string(type), scanner_.line_number()});
    return place;
  }

  /// Makes one species of all the spellings of a type.
  void name_species() {
    const auto is_number = [](const Spelling& type) { return to_integer(type.word).has_value(); };
    const auto label = std::ranges::find_if_not(spelled_types_, is_number);
    if (label != spelled_types_.end() && std::ranges::any_of(spelled_types_, is_number) &&
        !types_.has_labels()) {
      scanner_.file().fail(label->line,
                           "this atom's type is a word, but others are numbers; correct it, or "
                           "list it under Atom Type Labels");
    }
    std::vector<int> species_of;
    species_of.reserve(spelled_types_.size());
    SpeciesNumbers numbers(text_);
    for (const Spelling& type : spelled_types_) {
      std::string name = types_.name_of(type.word);
      species_of.push_back(numbers.number_of(name, scanner_));
      if (numbers.count() > std::ssize(atoms_.species_names))
        atoms_.species_names.push_back(std::move(name));
    }
    for (int& species : atoms_.species) species = species_of[species];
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
    if (!atoms_.velocities.empty())
      scanner_.fail("this is a second Velocities section; remove one");
    atoms_.velocities.resize(atoms_.positions.size());
    std::vector<bool> is_given(header_.atoms);
    for (std::int64_t left = header_.atoms; left > 0; --left) {
      scanner_.need_line("a velocity");
      const std::int64_t id = scanner_.integer("an atom id", 0);
      const Index atom = order_.ids.find(id);
      if (atom < 0) scanner_.fail("atom {} is not in Atoms; correct the id", id);
      if (is_given[atom]) scanner_.fail("atom {} has a velocity already; correct the id", id);
      is_given[atom] = true;
      for (int axis = 0; axis < 3; ++axis) {
        atoms_.velocities[3 * atom + axis] = scanner_.number("a velocity");
      }
      scanner_.end_line("the velocity");
    }
    end_section("velocities");
  }

  void end_section(std::string_view things) {
    if (scanner_.next_line() && starts_with_number(scanner_.rest())) {
      scanner_.fail("there are more {} than the header's {}; correct it", things, header_.atoms);
    }
  }

  struct Spelling {
    std::string word;
    std::int64_t line;  ///< The first that has it.
  };

  const TextFile& text_;
  std::string_view atom_style_;
  LineScanner scanner_;
  LammpsHeader header_;
  LammpsTypes types_{header_};
  SpeciesNumbers spellings_;
  std::vector<Spelling> spelled_types_;
  Atoms atoms_;
  IdOrder order_;
  bool has_charges_ = false;
  std::string unknown_section_;  // The first, in quotes.
};

}  // namespace

Atoms read_lammps_data(const TextFile& text, std::string_view atom_style) {
  return LammpsReader(text, atom_style).read();
}

}  // namespace scfree::io
