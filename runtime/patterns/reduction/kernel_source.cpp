#include "patterns/reduction/kernel_source.hpp"

#include "cl_kernels.hpp"
#include "codegen/block.hpp"
#include "codegen/kernel_writer.hpp"
#include "patterns/reduction/fixed_case.hpp"

namespace scfree::detail {

KernelPlan plan_reduction_kernel(const ReductionLoop& loop, std::span<const Parameter> parameters,
                                 const Capabilities& device, int group_size) {
  const BlockShape shape = loop.block != nullptr ? *loop.block : BlockShape{};
  KernelWriter writer(*loop.source, parameters, device,
                      BlockFit(shape, device.group, group_size).scratch_bytes);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (!is_row(parameters[i].role)) {
      writer.add(i);
      continue;
    }
    writer.add_array(i);
    writer.add_row(i,
                   fill("(scfree_array_{name} + (scfree_row - scfree_first_row_{name}) * "
                        "scfree_columns_{name})",
                        parameters[i]),
                   loop.block);
  }
  KernelWriter::Parts parts{.real = loop.real.name,
                            .group_size = group_size,
                            .skeleton = std::string(cl_kernels::reduction)};
  if (loop.block == nullptr) parts.function = writer.function("const long element", loop.real.name);
  KernelPlan plan = loop.block != nullptr
                        ? finish_block(writer, *loop.source, shape, device.group, parts)
                        : writer.finish(parts);
  plan.full_task = Index{plan.group_size} * shape.elements_per_item;
  if (plan.fixed_case == nullptr) plan.fixed_case = &reduction_case;
  return plan;
}

}  // namespace scfree::detail
