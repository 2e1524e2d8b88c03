#include "patterns/mesh/mesh_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "cl_kernels.hpp"
#include "codegen/kernel_writer.hpp"
#include "codegen/user_text.hpp"
#include "patterns/mesh/fixed_case.hpp"

namespace scfree::detail {
namespace {

/// The text for a mesh's arrays, as cl_kernels/mesh/mesh_rows.cl describes it.
class ArrayText {
 public:
  ArrayText(const MeshExecution& loop, KernelWriter& writer) : loop_(&loop), writer_(&writer) {}

  void add(std::size_t position);
  std::string definitions() const;

  /// What one entry reads.
  Index entry_bytes() const { return entry_bytes_; }

 private:
  const MeshExecution* loop_;
  KernelWriter* writer_;

  Index entry_bytes_ = 0;
  std::string types_;

  std::string ends_;
  std::string sums_;
  std::string own_;
  std::string read_;
  std::string written_;
};

void ArrayText::add(std::size_t position) {
  const Parameter& parameter = loop_->kernel().parameters[position];
  const MeshValues& array = *loop_->array(position);
  const Role role = parameter.role;
  const auto format = [&](std::string_view pattern) {
    // A row that is aligned to its size is read by wide loads.
    const Index alignment = std::min<Index>(array.row_bytes() & -array.row_bytes(), 16);
    return fmt::format(fmt::runtime(pattern), fmt::arg("id", position),
                       fmt::arg("type", parameter.type.name), fmt::arg("columns", array.columns()),
                       fmt::arg("alignment", alignment),
                       fmt::arg("const", changes_rows(role) ? "" : "const "));
  };

  types_ += format(
      "typedef {type} scfree_Columns_{id}[{columns}];\n"
      "typedef struct __attribute__((aligned({alignment}))) {{ {type} values[{columns}]; }} "
      "scfree_Row_{id};\n");
  writer_->add_argument(format(array.location() == Location::nodes
                                   ? "{const}__global scfree_Row_{id}* restrict scfree_data_{id}"
                                   : "{const}__global {type}* restrict scfree_data_{id}"),
                        {KernelArgument::Kind::array, position});
  const std::string entry = format(" DO({id}, {type}, {columns})");
  const bool by_end = role == Role::ends || role == Role::add;
  const int arity = by_end ? loop_->lists().arity : 0;
  writer_->shape_rows(position, {array.columns(), arity});
  std::string argument = format("scfree_private_{id}[entry]");
  if (role == Role::ends) {
    ends_ += entry;
    entry_bytes_ += array.row_bytes() * (arity - 1);
  } else if (role == Role::add || role == Role::into) {
    sums_ += entry;
    argument = format(by_end ? "scfree_private_{id}" : "scfree_private_{id}[SCFREE_ARITY - 1]");
  } else {
    own_ += entry;
    if (role != Role::own_out) read_ += entry;
    if (role != Role::own_in) written_ += entry;
    entry_bytes_ += array.row_bytes();
  }
  writer_->pass(
      format(by_end ? "{const}__private scfree_Columns_{id}*" : "{const}__private {type}*"),
      parameter.symbol(), argument);
}

std::string ArrayText::definitions() const {
  const bool numbered = loop_->numbers() != nullptr;
  return fmt::format(
      "{}#define SCFREE_NUMBER(at) {}\n"
      "#define SCFREE_EACH_ENDS(DO){}\n#define SCFREE_EACH_SUM(DO){}\n#define "
      "SCFREE_EACH_OWN(DO){}\n"
      "#define SCFREE_EACH_READ(DO){}\n#define SCFREE_EACH_WRITTEN(DO){}\n",
      types_, numbered ? "scfree_numbers[at]" : "0", ends_, sums_, own_, read_, written_);
}

/// A GPU hides the latency of an entry's loads behind those of the next few, as registers allow.
Index entries_at_once(const Capabilities& device, Index entry_bytes) {
  constexpr Index bytes_at_once = 64;
  if (device.is_cpu()) return 1;
  return std::clamp<Index>(bytes_at_once / std::max<Index>(entry_bytes, 1), 1, 8);
}

/// How many ends of an edge, the last ones, run it. Each entry has its own copy of an edge's row,
/// so all must write it.
int gathering_ends(const MeshExecution& loop) {
  const bool all = std::ranges::any_of(loop.kernel().parameters, [](const Parameter& parameter) {
    return parameter.role == Role::add || parameter.role == Role::own_out ||
           parameter.role == Role::own_in_out;
  });
  return all ? loop.lists().per_ell_row : 1;
}

int best_group_size(const MeshExecution& loop, const Capabilities& device, int usual) {
  // On the CPU's own OpenCL device, items only take turns.
  if (device.is_cpu()) return 1;
  // A loop over short rows is over so soon that the master's time for each slot counts.
  constexpr Index short_row_bytes = 32;
  constexpr int large_group = 1024;
  Index row_bytes = 0;
  for (const Argument& argument : loop.call().arguments)
    row_bytes += argument.mesh_array != nullptr ? argument.mesh_array->row_bytes() : 0;
  return !loop.over_edges() && row_bytes <= short_row_bytes && device.nvidia
             ? std::min(large_group, device.group.items)
             : usual;
}

void add_lists(const MeshExecution& loop, KernelWriter& writer) {
  if (loop.numbers() != nullptr)
    writer.add_argument("const __global long* scfree_numbers",
                        {KernelArgument::Kind::array, loop.id_of_numbers()});
  if (!loop.over_edges()) return;
  for (std::size_t number = 0; number < Lists::declarations.size(); ++number)
    writer.add_argument(fmt::format("const __global {}", Lists::declarations[number]),
                        {KernelArgument::Kind::array, loop.id_of_list(number)});
}

}  // namespace

KernelPlan plan_mesh_kernel(const MeshExecution& loop, const Capabilities& device, int group_size) {
  const Source& source = *loop.call().source;
  if (!loop.mesh().context().settings.group_size)
    group_size = best_group_size(loop, device, group_size);
  if (loop.over_edges())
    group_size = static_cast<int>(std::bit_floor<unsigned>(std::min(group_size, block_height)));
  KernelWriter writer(source, loop.kernel().parameters, device,
                      group_size * Index{sizeof(cl_long)});
  ArrayText arrays(loop, writer);
  for (std::size_t position = 0; position < loop.kernel().parameters.size(); ++position)
    loop.array(position) != nullptr ? arrays.add(position) : writer.add(position);

  const Lists& lists = loop.lists();
  add_lists(loop, writer);
  std::string library = arrays.definitions().append(cl_kernels::mesh_rows);
  if (loop.over_edges()) {
    library += fmt::format(
        "#define SCFREE_ARITY {}\n#define SCFREE_LISTS {}\n#define SCFREE_GATHERING_ENDS {}\n"
        "#define SCFREE_HAS_HUBS {:d}\n#define SCFREE_BATCH {}\n",
        lists.arity, lists.per_ell_row, gathering_ends(loop), loop.mesh().has_hubs(),
        entries_at_once(device, arrays.entry_bytes()));
  }
  KernelPlan plan = writer.finish({
      .real = loop.call().real.name,
      .group_size = group_size,
      .library = library,
      .function =
          writer.function("const long element, const bool scfree_counts", loop.call().real.name),
      .skeleton = std::string(loop.over_edges() ? cl_kernels::edge_loop : cl_kernels::node_loop),
  });
  plan.full_task = loop.over_edges() ? 1 : group_size;
  plan.fixed_case = &mesh_case;
  return plan;
}

}  // namespace scfree::detail
