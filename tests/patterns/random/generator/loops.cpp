#include "loops.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace scfree::generator {
namespace {

// No width of lanes divides these.
constexpr int element_count = 2003;
constexpr int node_count = 1031;

/// A loop that records each variable in a column of its own. That of the other class of types stays
/// unwritten.
Loop recording_in_rows(int variables, Signature& signature, const Passing& passing) {
  for (const auto& [spelling, name] : {std::pair{"double", "floats"}, {"long", "integers"}}) {
    const ArrayParameter records{"Out", spelling, name, passing.rows, variables + 1};
    signature.add(records.declaration(), passing.argument(records));
  }
  return {.variables = variables, .record = [](std::string_view name, Type type, int number) {
            return fmt::format("{}[{}] = {};\n", is_floating(type) ? "floats" : "integers", number,
                               name);
          }};
}

/// What `reduce` and the loops over a mesh have alike.
Loop element_loop(int variables, Signature& signature, const Passing& own_rows) {
  signature.add_inputs(own_rows);
  signature.add_row("Out", signature.one_of(all_types), own_rows);
  signature.add_row("InOut", signature.one_of(all_types), own_rows);
  signature.add_tables(as_array);
  signature.add_values();
  signature.add_reductions();
  signature.scope.symbols.push_back({.name = "element", .type = Type::i64});
  return recording_in_rows(variables, signature, own_rows);
}

Passing on_mesh(std::string_view kind, int rows) {
  return {rows, [kind](const ArrayParameter& array) {
            return fmt::format("data.on_mesh<scfree::{0}<{1}, {2}>, {1}>(mesh, {3})", kind,
                               array.spelling, array.columns, array.shape());
          }};
}

struct MeshShape {
  int arity = 2;
  bool directed = false;
  bool has_hub = false;
};

std::string mesh_call(std::string_view loop, MeshShape mesh, const Signature& signature) {
  return fmt::format(
      "const scfree::Mesh<{0}> mesh(runtime, {1}, data.ends({1}, {0} * {2}, {3}), {{.directed = "
      "{4}}});\n"
      "scfree::{5}(mesh, function,\n{6});\n",
      mesh.arity, node_count, element_count, mesh.has_hub, mesh.directed, loop,
      signature.arguments());
}

}  // namespace

std::string as_array(const ArrayParameter& array) {
  return fmt::format("data.array<{}>({})", array.spelling, array.shape());
}

Loop reduce_loop(Random& random, Signature& signature) {
  const Passing rows{element_count, as_array};
  for (const std::string_view role : {"In", "Out", "InOut"})
    signature.add_row(role, signature.narrow(), rows);
  // Devices treat rows of more than 128 bytes differently.
  const std::string_view wide_role = random.pick({"Out", "InOut"});
  signature.add_row_of(33, wide_role, signature.one_of(all_types), rows);
  Loop loop = element_loop(8, signature, rows);
  loop.call = fmt::format("scfree::reduce(runtime, function, {},\n{});\n", element_count,
                          signature.arguments());
  return loop;
}

Loop edge_loop(Random& random, Signature& signature) {
  const MeshShape mesh{random.pick({2, 2, 3, 4}), random.one_in(3), random.one_in(3)};
  const Passing nodes = on_mesh("Nodes", node_count);
  for (Types types : {floating_types, integer_types})
    signature.add_row("Ends", signature.one_of(types), nodes, mesh.arity);
  // Signed increments would overflow.
  for (Types types : {floating_types, unsigned_types}) {
    const bool into = mesh.directed || random.one_in(4);
    signature.add_row(into ? "Into" : "Add", signature.one_of(types), nodes, into ? 0 : mesh.arity);
  }
  Loop loop = element_loop(4, signature, on_mesh("Edges", element_count));
  loop.call = mesh_call("over_edges", mesh, signature);
  return loop;
}

Loop node_loop(Random& random, Signature& signature) {
  Loop loop = element_loop(5, signature, on_mesh("Nodes", node_count));
  loop.call = mesh_call("over_nodes", {.directed = random.one_in(3)}, signature);
  return loop;
}

Loop batch_loop(Signature& signature) {
  // A kind takes only the widths. The values go to each task.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> tables;
  const auto as_columns = [&](const ArrayParameter& array) {
    const std::string values = fmt::format("<{}>({})", array.spelling, array.shape());
    if (array.role == "Table") tables.push_back("data.shared" + values);
    if (array.role == "In") inputs.push_back("&data.values" + values);
    if (array.role == "Out") outputs.push_back("&data.values" + values);
    return fmt::format("scfree::Columns{{{}}}", array.columns);
  };
  const Passing rows{element_count, as_columns};
  signature.add_inputs(rows);
  signature.add_row("In", signature.narrow(), rows);
  signature.add_row("Out", signature.narrow(), rows);
  signature.add_row("Out", signature.one_of(all_types), rows);
  signature.add_tables(as_columns);
  signature.add_values();
  Loop loop = recording_in_rows(5, signature, rows);
  loop.call = fmt::format(
      "scfree::Batcher batcher(runtime, small_batches);\n"
      "const auto kind = task_kind<real>(batcher, function,\n{});\n"
      "run_tasks(batcher, kind,\n{{{}}},\n{{{}}},\n{});\n",
      signature.arguments(), fmt::join(inputs, ", "), fmt::join(outputs, ", "),
      fmt::join(tables, ", "));
  return loop;
}

}  // namespace scfree::generator
