#include "patterns/mesh/mesh_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "cl_kernels.hpp"
#include "codegen/kernel_writer.hpp"
#include "codegen/user_text.hpp"

namespace scfree::detail {
namespace {

/// The text for a mesh's arrays, as cl_kernels/mesh/mesh_rows.cl describes it.
class ArrayText {
 public:
  ArrayText(const MeshJob& job, KernelWriter& writer) : job_(&job), writer_(&writer) {}

  void add(std::size_t position);
  std::string definitions() const;
  std::size_t count() const { return count_; }
  /// What one visit reads.
  Index visit_bytes() const { return visit_bytes_; }

 private:
  const MeshJob* job_;
  KernelWriter* writer_;
  std::size_t count_ = 0;
  Index visit_bytes_ = 0;
  std::string types_;
  std::string parameters_;
  std::string ends_;
  std::string sums_;
  std::string own_;
  std::string read_;
  std::string written_;
};

void ArrayText::add(std::size_t position) {
  const Parameter& parameter = job_->parameters()[position];
  const MeshValues& array = *job_->array(position);
  const Role role = parameter.role;
  const auto format = [&](std::string_view pattern) {
    // A row that is aligned to its size is read by wide loads.
    const Index alignment = std::min<Index>(array.row_bytes() & -array.row_bytes(), 16);
    return fmt::format(fmt::runtime(pattern), fmt::arg("id", position),
                       fmt::arg("type", parameter.type.name), fmt::arg("columns", array.columns()),
                       fmt::arg("alignment", alignment),
                       fmt::arg("const", changes_rows(role) ? "" : "const "));
  };
  ++count_;
  types_ += format(
      "typedef {type} scfree_Columns_{id}[{columns}];\n"
      "typedef struct __attribute__((aligned({alignment}))) {{ {type} values[{columns}]; }} "
      "scfree_Row_{id};\n");
  parameters_ += format(array.location() == Location::nodes
                            ? ", {const}__global scfree_Row_{id}* restrict scfree_data_{id}"
                            : ", {const}__global {type}* restrict scfree_data_{id}");

  const std::string entry = format(" DO({id}, {type}, {columns})");
  const bool by_end = role == Role::ends || role == Role::add;
  const int arity = by_end ? job_->mesh().parts().front().lists->arity : 0;
  writer_->shape_rows(position, {array.columns(), arity});
  std::string argument = format("scfree_private_{id}[visit]");
  if (role == Role::ends) {
    ends_ += entry;
    visit_bytes_ += array.row_bytes() * (arity - 1);
  } else if (role == Role::add || role == Role::into) {
    sums_ += entry;
    argument = format(by_end ? "scfree_private_{id}" : "scfree_private_{id}[SCFREE_ARITY - 1]");
  } else {
    own_ += entry;
    if (role != Role::own_out) read_ += entry;
    if (role != Role::own_in) written_ += entry;
    visit_bytes_ += array.row_bytes();
  }
  writer_->pass(
      format(by_end ? "{const}__private scfree_Columns_{id}*" : "{const}__private {type}*"),
      parameter.symbol(), argument);
}

std::string ArrayText::definitions() const {
  const bool numbered = job_->numbers() != nullptr;
  return fmt::format(
      "{}#define SCFREE_MESH_PARAMETERS {}{}\n#define SCFREE_NUMBER(at) {}\n"
      "#define SCFREE_EACH_ENDS(DO){}\n#define SCFREE_EACH_SUM(DO){}\n#define "
      "SCFREE_EACH_OWN(DO){}\n"
      "#define SCFREE_EACH_READ(DO){}\n#define SCFREE_EACH_WRITTEN(DO){}\n",
      types_, parameters_, numbered ? ", const __global long* scfree_numbers" : "",
      numbered ? "scfree_numbers[at]" : "0", ends_, sums_, own_, read_, written_);
}

/// A GPU hides the latency of a visit's loads behind those of the next few, as registers allow.
Index visits_at_once(const Capabilities& device, Index visit_bytes) {
  constexpr Index bytes_at_once = 64;
  if (device.is_cpu()) return 1;
  return std::clamp<Index>(bytes_at_once / std::max<Index>(visit_bytes, 1), 1, 8);
}

}  // namespace

KernelPlan plan_mesh_kernel(const MeshJob& job, const Capabilities& device, int group_size) {
  const Source& source = *job.loop().source;
  if (job.over_edges())
    group_size = static_cast<int>(std::bit_floor<unsigned>(std::min(group_size, block_seats)));
  KernelWriter writer(source, job.parameters(), device, group_size * Index{sizeof(cl_long)});
  ArrayText arrays(job, writer);
  for (std::size_t position = 0; position < job.parameters().size(); ++position)
    job.array(position) != nullptr ? arrays.add(position) : writer.add(position);

  const Lists& lists = *job.mesh().parts().front().lists;
  std::string library = arrays.definitions().append(cl_kernels::mesh_rows);
  if (job.over_edges()) {
    library += fmt::format(
        "#define SCFREE_ARITY {}\n#define SCFREE_LISTS {}\n#define SCFREE_VISITING_ENDS {}\n"
        "#define SCFREE_HAS_HUBS {:d}\n#define SCFREE_BATCH {}\n",
        lists.arity, lists.per_seat, job.visiting_ends(), job.mesh().has_hubs(),
        visits_at_once(device, arrays.visit_bytes()));
  }
  KernelPlan plan = writer.finish({
      .real = job.loop().real.name,
      .group_size = group_size,
      .library = library,
      .function =
          writer.function("const long element, const bool scfree_counts", job.loop().real.name),
      .skeleton = std::string(job.over_edges() ? cl_kernels::edge_loop : cl_kernels::node_loop),
  });
  const std::size_t pointers = arrays.count() + (job.numbers() != nullptr ? 1 : 0) +
                               (job.over_edges() ? lists.arrays().size() : 0);
  plan.argument_bytes.insert(plan.argument_bytes.end(), pointers, sizeof(cl_mem));
  plan.full_task = job.over_edges() ? 1 : group_size;
  return plan;
}

}  // namespace scfree::detail
