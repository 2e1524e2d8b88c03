#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "loops.hpp"
#include "text.hpp"

namespace scfree::generator {
namespace {

constexpr int variables = 4;

/// No width of lanes divides a row.
std::vector<int> grid_extents(int dimensions) {
  if (dimensions == 1) return {4099};
  if (dimensions == 2) return {45, 77};
  return {13, 11, 37};
}

std::string next(const std::string& field) {
  return either(fmt::format("next({})", field), fmt::format("next_{}[0]", field));
}

/// Adds grids to a signature.
class Fields {
 public:
  Fields(Signature& signature, int dimensions, int radius)
      : signature_(signature),
        axes_(dimensions, {2 * radius + 1, std::to_string(2 * radius + 1), -radius}) {
    for (const Axis& axis : axes_) neighbours_ *= axis.count;
  }

  /// A grid that random statements do not use.
  void add(std::string_view spelling, const std::string& name, bool updated) {
    const std::string typed = fmt::format(R"(<{}>("{}")", spelling, name);
    signature_.add(fmt::format("{}<{}> {}", updated ? either("Field", "In") : "In", spelling, name),
                   either("data.grid", "grids.neighbours") + typed + either(", extents)", ")"));
    if (!updated) return;
    signature_.add_to_plain_twin(fmt::format("Out<{}> next_{}", spelling, name),
                                 "grids.next" + typed + ")");
    starts_ += fmt::format("next_{0}[0] = {0}[{1}];\n", name, neighbours_ / 2);
  }

  /// One that they read and, if it is `updated`, write. Returns its name.
  std::string add(Stored stored, bool updated) {
    std::string name = signature_.fresh_name();
    add(stored.spelling, name, updated);
    Scope& scope = signature_.scope;
    scope.parameters.push_back(name);
    scope.symbols.push_back(
        {.name = name, .type = stored.type, .kind = Symbol::Kind::field, .axes = axes_});
    if (updated)
      scope.symbols.push_back(
          {.name = name, .type = stored.type, .writable = true, .text = next(name)});
    return name;
  }

  /// In the plain twin, starts each new value as the old one.
  std::string prologue() const { return either("", starts_); }

 private:
  Signature& signature_;
  std::vector<Axis> axes_;
  int neighbours_ = 1;
  std::string starts_;
};

void add_coordinates(Scope& scope, const std::string& field, const std::vector<int>& extents) {
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    scope.symbols.push_back({.name = field,
                             .type = Type::i64,
                             .text = either(fmt::format("coordinate({}, {})", field, axis),
                                            fmt::format("coordinates[{}]", axis))});
    scope.symbols.push_back({.name = field,
                             .type = Type::i64,
                             .uniform = true,
                             .text = either(fmt::format("extent({}, {})", field, axis),
                                            fmt::format("{}L", extents[axis]))});
  }
}

/// A cell has no room for every variable. Integers go into a hash, which also says which floating
/// variable the cell shows.
std::string record(std::string_view name, Type type, int number) {
  if (!is_floating(type)) return fmt::format("{0} = {0} * 33 + {1};\n", next("digest"), name);
  return fmt::format("{0} = select(turn == {1}, {2}, {0});\n", next("sample"), number, name);
}

/// A read at the full radius that a grid of zeros would never reach.
std::string farthest_read(const std::string& field, int dimensions, int radius) {
  const std::string corner =
      either(fmt::format("({})", fmt::join(std::vector(dimensions, -radius), ", ")), "[0]");
  return fmt::format("if (any_lane({0} > 1)) {0} = select({0} > 1, {1}{2}, {0});\n", next(field),
                     field, corner);
}

}  // namespace

Loop stencil_loop(Random& random, Signature& signature, int dimensions, std::string_view boundary) {
  const std::vector<int> extents = grid_extents(dimensions);
  const int radius = 1 + random.below(4 - dimensions);
  const int steps = 2 + random.below(3);
  const std::string stated_radius = random.one_in(2) ? fmt::format(".radius = {}, ", radius) : "";

  Fields fields(signature, dimensions, radius);
  const std::string first = fields.add({"real", Type::real}, true);
  fields.add(signature.one_of(integer_types), true);
  fields.add(signature.one_of(all_types), false);
  fields.add("ulong", "digest", true);
  fields.add("double", "sample", true);
  add_coordinates(signature.scope, first, extents);
  signature.add_tables(as_array);
  signature.add_values();
  signature.add_reductions();
  signature.add_to_plain_twin("In<long> coordinates", "grids.coordinates()");

  const std::string sweep = fmt::format(
      "scfree::sweep(runtime, function, {{.steps = {}, {}.boundary = scfree::Boundary::{}}},\n",
      steps, stated_radius, boundary);
  const std::string reductions = fmt::format(
      "GatheredGrids grids(runtime, data, extents, {}, scfree::Boundary::{});\n"
      "for (int step = 0; step < {}; ++step, grids.advance())\n"
      "scfree::reduce(runtime, function, grids.updated_cells(),\n",
      radius, boundary, steps);
  return {.macro = "SCFREE_STENCIL",
          .prologue = fields.prologue() + farthest_read(first, dimensions, radius) +
                      fmt::format("const Int turn = (Int)({} >> 8 & 0xffff) % {};\n",
                                  next("digest"), variables),
          .variables = variables,
          .record = record,
          .call = fmt::format("const std::vector<scfree::Index> extents{{{}}};\n{}{});\n",
                              fmt::join(extents, ", "), either(sweep, reductions),
                              signature.arguments())};
}

}  // namespace scfree::generator
