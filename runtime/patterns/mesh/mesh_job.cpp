#include "patterns/mesh/mesh_job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codegen/kernel_id.hpp"
#include "codegen/kernel_writer.hpp"
#include "codegen/reproducible.hpp"
#include "codegen/user_text.hpp"
#include "patterns/mesh/mesh_source.hpp"

namespace scfree::detail {
namespace {

bool names_element(const Source& source) {
  return source.text.find("element") != std::string_view::npos && mentions(source.text, "element");
}

}  // namespace

MeshJob::MeshJob(MeshState& mesh, const MeshLoop& loop)
    : mesh_(&mesh),
      loop_(&loop),
      parameters_(mesh.machine(), *loop.source, loop.arguments, mesh.count(loop.over)),
      totals_(mesh.machine(), parameters_),
      arrays_(loop.arguments.size()) {
  for (std::size_t position = 0; position < arrays_.size(); ++position) bind(position);
  if (over_edges() && !mesh.connected())
    throw InputError(fmt::format("{} runs on particles that have no edges yet; call connect first",
                                 describe(*loop.source)));
  if (names_element(*loop.source)) numbers_ = &mesh.numbers(loop.over);
  Hash hash = hash_kernel(*loop.source, loop.real, parameters()).add("mesh", loop.over);
  for (const MeshValues* array : arrays_) hash.add(array != nullptr ? array->columns() : 0);
  if (over_edges()) hash.add(lists().arity, lists().per_seat, mesh.has_hubs());
  key_ = kernel_id(hash);
}

void MeshJob::bind(std::size_t position) {
  MeshValues* array = loop_->arguments[position].mesh_array;
  if (array == nullptr) return;
  const Parameter& parameter = parameters()[position];
  if (&array->mesh() != mesh_) parameters_.refuse(parameter, "is an array of another mesh");
  if (parameter.role == Role::add && lists().per_seat == 1) {
    parameters_.refuse(parameter,
                       "is Add, but on a directed mesh only an edge's last node takes increments; "
                       "make it Into");
  }
  for (std::size_t earlier = 0; earlier < position; ++earlier) {
    const Parameter& other = parameters()[earlier];
    if (arrays_[earlier] == array && (changes_rows(parameter.role) || changes_rows(other.role))) {
      parameters_.refuse(parameter, fmt::format("is also that for \"{}\", and the loop changes it; "
                                                "give each an array of its own",
                                                other.name));
    }
  }
  arrays_[position] = array;
}

std::vector<MeshValues*> MeshJob::read_at_ends() const {
  std::vector<MeshValues*> arrays;
  for (std::size_t position = 0; position < arrays_.size(); ++position) {
    if (parameters()[position].role == Role::ends) arrays.push_back(arrays_[position]);
  }
  return arrays;
}

/// Each visit has its own copy of an edge's row, so all must write it.
int MeshJob::visiting_ends() const {
  const bool all = std::ranges::any_of(parameters(), [](const Parameter& parameter) {
    return parameter.role == Role::add || parameter.role == Role::own_out ||
           parameter.role == Role::own_in_out;
  });
  return all ? lists().per_seat : 1;
}

bool MeshJob::has_reductions() const {
  return std::ranges::count(parameters(), Role::reduction, &Parameter::role) > 0;
}

std::size_t MeshJob::table_count() const {
  return std::ranges::count(parameters(), Role::table, &Parameter::role);
}

std::vector<RowUse> MeshJob::uses(std::size_t part, bool with_ghosts) const {
  const Part& own = mesh_->parts()[part];
  std::vector<RowUse> uses;
  for (const Parameter& parameter : parameters()) {
    if (parameter.role == Role::table) uses.push_back(reading_all(*parameter.array));
  }
  for (std::size_t position = 0; position < arrays_.size(); ++position) {
    if (arrays_[position] == nullptr) continue;
    const Role role = parameters()[position].role;
    const Range rows = arrays_[position]->own_rows(part);
    RowUse use{&arrays_[position]->piece(part), rows, changes_rows(role) ? rows : Range{}};
    if (role == Role::own_out) use.read = {};
    if (role == Role::ends && with_ghosts) use.read.end = own.ghost_rows().end;
    uses.push_back(use);
  }
  if (numbers_ != nullptr) uses.push_back({&numbers_->piece(part), numbers_->own_rows(part)});
  if (over_edges()) {
    for (ArrayData* array : own.lists->arrays()) uses.push_back(reading_all(*array));
  }
  return uses;
}

std::optional<std::string> MeshJob::unsupported_reason(const DeviceContext& accelerator) const {
  return unsupported_reason_for(*loop_->source, parameters(), accelerator, true);
}

int MeshJob::best_group_size(const Capabilities& capabilities, int usual) const {
  // On the CPU's own OpenCL device, items only take turns.
  if (capabilities.is_cpu()) return 1;
  // A loop over short rows is over so soon that the master's time for each slot counts.
  constexpr Index short_row_bytes = 32;
  constexpr int large_group = 1024;
  Index row_bytes = 0;
  for (const MeshValues* array : arrays_) row_bytes += array != nullptr ? array->row_bytes() : 0;
  const bool light = !over_edges() && row_bytes <= short_row_bytes && capabilities.nvidia;
  return light ? large_group : usual;
}

std::optional<std::string> MeshJob::irreproducibility() const {
  return why_irreproducible(*loop_->source, parameters());
}

KernelPlan MeshJob::plan(const Capabilities& capabilities, int group_size) const {
  const bool chosen = mesh_->machine().settings().group_size.has_value();
  return plan_mesh_kernel(*this, capabilities,
                          chosen ? group_size : best_group_size(capabilities, group_size));
}

}  // namespace scfree::detail
