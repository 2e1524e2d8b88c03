#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "io/atoms/elements.hpp"
#include "io/atoms/particle_formats.hpp"
#include "io/atoms/xyz_comment.hpp"
#include "io/text/cell.hpp"

namespace scfree::io {
namespace {

/// Moves through the lines of XYZ, frame by frame.
class XyzFrames {
 public:
  explicit XyzFrames(const TextFile& text) : scanner_(text) {}

  LineScanner& scanner() { return scanner_; }
  std::int64_t frames_found() const { return frames_found_; }

  /// Moves past the atoms that are left, to the next frame's count. False at the end.
  bool find_frame() {
    while (next_atom()) {
    }
    if (!scanner_.next_line()) return false;
    if (!to_integer(scanner_.rest())) {
      scanner_.fail("this line follows the last of {} atoms; correct the count, or remove it",
                    count_);
    }
    ++frames_found_;
    return true;
  }

  /// Moves from the count to the comment.
  void open_frame() {
    count_ = scanner_.count("atoms", 3, max_items);
    if (count_ == 0) scanner_.fail("the file has no atoms; give it one or more");
    atoms_passed_ = 0;
    scanner_.next_raw_line();
    if (frames_found_ == 1) is_double_spaced_ = scanner_.rest().empty() && comment_follows();
    if (is_double_spaced_) scanner_.next_raw_line();
  }

  /// False after the frame's last atom.
  bool next_atom() {
    if (atoms_passed_ == count_) return false;
    if (!scanner_.next_line()) {
      scanner_.fail(
          "the file ends after {} of {} atoms; check that it is complete, and that a comment line "
          "follows the count",
          atoms_passed_, count_);
    }
    ++atoms_passed_;
    return true;
  }

 private:
  /// Whether the next line is the comment of a file that has a blank line after each: it has one
  /// too, and is no atom, even one with a faulty coordinate.
  bool comment_follows() const {
    LineScanner lines = scanner_.ahead();
    lines.next_raw_line();
    const bool has_keys = lines.rest().find('=') != std::string_view::npos;
    lines.word();
    int numbers = 0;
    for (int axis = 0; axis < 3; ++axis) numbers += looks_numeric(classify(lines.word()));
    return (has_keys || numbers < 2) && lines.next_raw_line() && lines.rest().empty();
  }

  LineScanner scanner_;
  std::int64_t frames_found_ = 0;
  std::int64_t count_ = 0;
  std::int64_t atoms_passed_ = 0;
  bool is_double_spaced_ = false;
};

std::int64_t count_frames(const TextFile& text) {
  XyzFrames frames(text);
  while (frames.find_frame()) frames.open_frame();
  return frames.frames_found();
}

/// Reads the frame whose comment `frames` is at.
class FrameReader {
 public:
  FrameReader(const TextFile& text, XyzFrames& frames)
      : frames_(frames),
        scanner_(frames.scanner()),
        species_(text),
        columns_(read_xyz_comment(scanner_, atoms_)) {}

  Atoms read() && {
    while (frames_.next_atom()) read_atom();
    const auto omit = [&](bool is_present, const char* name, const char* what) {
      if (is_present) atoms_.omissions.push_back({name, what});
    };
    omit(has_charges_, "charges", "charges");
    omit(has_constraints_, "constraints", "atoms that are held in place");
    omit(has_further_columns_, "columns",
         "columns after x, y and z that no Properties= names (velocities would be velo:R:3)");
    omit(columns_.has_split_velocity, "columns", "columns vx, vy and vz in the place of velo:R:3");
    return std::move(atoms_);
  }

 private:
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
    has_further_columns_ |=
        std::ssize(words_) > columns_.count && !words_[columns_.count].starts_with('#');

    read_species();
    append(atoms_.positions, columns_.position, "a coordinate");
    if (columns_.velocity >= 0) append(atoms_.velocities, columns_.velocity, "a velocity");
    if (columns_.momentum >= 0) append(atoms_.momenta, columns_.momentum, "a momentum");
    for (const auto& [parameter, column] : columns_.parameters) {
      (atoms_.model.*parameter).add(scanner_.to_number(words_[column], "a mass or coefficient"));
    }
    for (const int column : columns_.charges)
      has_charges_ |= scanner_.to_number(words_[column], "a charge") != 0;
    for (const int column : columns_.freedoms) has_constraints_ |= !is_true(words_[column]);
  }

  std::string_view element() const {
    if (columns_.species >= 0) return words_[columns_.species];
    if (columns_.atomic_number < 0) return no_element;
    const std::string_view word = words_[columns_.atomic_number];
    const std::int64_t number = to_integer(word).value_or(-1);
    return number >= 0 && number < std::ssize(element_symbols) ? element_symbols[number] : word;
  }

  /// Atoms are of one species if they agree in both element and type.
  void read_species() {
    const std::string_view name = element();
    const bool has_type = columns_.type >= 0;
    const std::string_view type = has_type ? words_[columns_.type] : "";
    const int number = has_type ? species_.number_of(fmt::format("{} {}", name, type), scanner_)
                                : species_.number_of(name, scanner_);
    atoms_.species.push_back(number);
    if (number < std::ssize(atoms_.species_names)) return;
    atoms_.species_names.emplace_back(has_type && name == no_element ? type : name);
    if (has_type) atoms_.species_types.emplace_back(type);
  }

  void append(std::vector<double>& values, int column, std::string_view what) const {
    for (int axis = 0; axis < 3; ++axis) {
      values.push_back(scanner_.to_number(words_[column + axis], what));
    }
  }

  XyzFrames& frames_;
  LineScanner& scanner_;
  Atoms atoms_;
  SpeciesNumbers species_;
  XyzColumns columns_;
  std::vector<std::string_view> words_;
  bool has_charges_ = false;
  bool has_constraints_ = false;
  bool has_further_columns_ = false;
};

}  // namespace

Atoms read_xyz(const TextFile& text, int frame) {
  const std::int64_t wanted =
      frame == AtomOptions::last_frame ? count_frames(text) : std::max(frame, 1);
  XyzFrames frames(text);
  while (frames.frames_found() < wanted) {
    if (!frames.find_frame()) {
      text.file.fail(fmt::format("there is no frame {}; pass --frame from 1 to {}", wanted,
                                 frames.frames_found()));
    }
    frames.open_frame();
  }
  Atoms atoms = FrameReader(text, frames).read();
  if (frames.find_frame() && frame == 0) {
    frames.scanner().fail(
        "a second frame starts here; choose one, as in --frame 1 or --frame last");
  }
  return atoms;
}

}  // namespace scfree::io
