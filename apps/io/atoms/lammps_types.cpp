#include "io/atoms/lammps_types.hpp"

#include <algorithm>

namespace scfree::io {
namespace {

/// The most numbers that follow the types in a style whose forces between atoms with no charge are
/// those of lj/cut; 0 for any other style.
int max_coefficients(std::string_view style) {
  // A comment may name the columns instead of the style.
  constexpr std::string_view unnamed[] = {"", "eps", "epsilon", "type"};
  if (std::ranges::count(unnamed, style.substr(0, style.find(','))) > 0) return 3;
  for (const std::string_view suffix :
       {"/device", "/host", "/gpu", "/intel", "/kk", "/omp", "/opt"}) {
    if (style.ends_with(suffix)) style.remove_suffix(suffix.size());
  }
  if (style == "lj/cut") return 3;
  constexpr std::string_view coulomb = "lj/cut/coul/";
  return style.starts_with(coulomb) && style.find('/', coulomb.size()) == style.npos ? 4 : 0;
}

}  // namespace

std::string_view LammpsTypes::read_type(LineScanner& scanner) const {
  const std::string_view type = scanner.word("an atom type");
  if (header_->is_type(type)) return type;
  scanner.fail(R"({} is not an atom type; check it against "atom types" and the atom style)",
               quote(type));
}

void LammpsTypes::read_label(LineScanner& scanner) {
  const std::int64_t type = scanner.integer("an atom type", 1, header_->types);
  const std::string label(scanner.word("a label"));
  if (to_integer(label) || !known_labels_.insert(label).second ||
      !labels_.emplace(type, label).second) {
    scanner.fail("{} cannot label type {}; give each type one word of its own", quote(label), type);
  }
}

void LammpsTypes::read_mass(LineScanner& scanner) {
  masses_.push_back({std::string(read_type(scanner)), scanner.number("a mass")});
  scanner.end_line("the mass");
}

void LammpsTypes::read_pair(LineScanner& scanner, std::string_view style, bool has_two_types) {
  if (max_coefficients(style) == 0) {
    other_forces_ = "pair style " + quote(style);
    return;
  }
  const std::string first(read_type(scanner));
  const std::string second = has_two_types ? std::string(read_type(scanner)) : first;
  const int count = count_words(scanner.rest());
  if (count < 2 || count > max_coefficients(style)) {
    other_forces_ =
        fmt::format("a pair style of {} coefficients (line {})", count, scanner.line_number());
    return;
  }
  Pair pair{first, second, scanner.number("epsilon"), scanner.number("sigma"), std::nullopt};
  if (count > 2) pair.cutoff = scanner.number("a cutoff");
  pairs_.push_back(std::move(pair));
}

std::string LammpsTypes::name_of(std::string_view type) const {
  const std::optional<std::int64_t> number = to_integer(type);
  if (!number) return std::string(type);
  const auto label = labels_.find(*number);
  return label == labels_.end() ? std::to_string(*number) : label->second;
}

StatedModel LammpsTypes::model_of(const std::vector<std::string>& names,
                                  const InputFile& file) const {
  const std::set<std::string> used(names.begin(), names.end());
  const auto check_covers = [&](const std::set<std::string>& listed, std::string_view things) {
    for (const std::string& name : names) {
      if (listed.contains(name)) continue;
      file.fail(fmt::format("the {} lack atom type {}; add its line", things, quote(name)));
    }
  };
  StatedModel model;
  model.units = header_->units;
  model.other_forces = other_forces_;

  std::set<std::string> listed;
  for (const auto& [type, mass] : masses_) {
    if (used.contains(*listed.insert(name_of(type)).first)) model.mass.add(mass);
  }
  if (!masses_.empty()) check_covers(listed, "masses");
  if (pairs_.empty() || !other_forces_.empty()) return model;

  // A pair of two types that is not listed is mixed from their own, and so lies between them.
  listed.clear();
  for (const Pair& pair : pairs_) {
    const std::string first = name_of(pair.first);
    const std::string second = name_of(pair.second);
    if (!used.contains(first) || !used.contains(second)) continue;
    if (first == second) listed.insert(first);
    model.epsilon.add(pair.epsilon);
    model.sigma.add(pair.sigma);
    if (pair.cutoff) model.cutoff.add(*pair.cutoff);
  }
  check_covers(listed, "pair coefficients");
  return model;
}

}  // namespace scfree::io
