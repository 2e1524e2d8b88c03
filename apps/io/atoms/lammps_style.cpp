#include "io/atoms/lammps_style.hpp"

#include <algorithm>
#include <string>

#include "io/atoms/particles.hpp"

namespace scfree::io {
namespace {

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

AtomStyle style_of_columns(const LineScanner& scanner, const LammpsHeader& header) {
  LineScanner lines = scanner.ahead();
  lines.need_line("an atom");
  const int columns = count_words(lines.rest());
  if (atomic.fits(columns)) return atomic;
  if (full.fits(columns)) return full;
  if (!charge.fits(columns)) {
    lines.fail("no supported atom style has {} columns; {}", columns, style_advice);
  }
  // Both have x, y and z in the same columns. Either the second or the third is the type.
  std::int64_t left = header.atoms;
  do {
    lines.word();
    const bool second_fits = header.is_type(lines.word());
    if (!header.is_type(lines.word())) return charge;
    if (!second_fits) return molecular;
  } while (--left > 0 && lines.next_line());
  scanner.fail(
      "the atoms' second and third columns may be type and charge, or molecule and type; pass "
      "--atom-style charge or --atom-style molecular");
}

}  // namespace

std::vector<std::string> atom_style_names() {
  std::vector<std::string> names;
  for (const AtomStyle& style : styles) names.emplace_back(style.name);
  return names;
}

AtomStyle find_atom_style(const LineScanner& scanner, const LammpsHeader& header,
                          std::string_view given) {
  const std::string word = given.empty() ? style_in_comment(scanner) : std::string(given);
  // An accelerated style has a suffix, as in atomic/kk.
  const std::string_view name = std::string_view(word).substr(0, word.find('/'));
  const auto* const style = std::ranges::find(styles, name, &AtomStyle::name);
  if (style != std::end(styles)) return *style;
  if (!given.empty() || std::ranges::count(other_styles, name) > 0) {
    scanner.fail("atom style {} is not supported; {}", quote(word), style_advice);
  }
  return style_of_columns(scanner, header);
}

}  // namespace scfree::io
