#include "codegen/block.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "cl_kernels.hpp"
#include "codegen/user_text.hpp"
#include "schedule/policy.hpp"

namespace scfree::detail {
namespace {

constexpr Index left_to_the_skeleton = 1024;

Index scratch_for(const BlockShape& shape, int group_size) {
  return shape.scratch_bytes + group_size * shape.scratch_bytes_an_item;
}

int least_group_size(const BlockShape& shape) {
  return shape.least_group_size > 0 ? shape.least_group_size : std::max(shape.group_size, 1);
}

}  // namespace

void check_shape(const Source& source, const BlockShape& shape) {
  if (shape.group_size < 0 || shape.elements_per_item < 1 || shape.scratch_bytes < 0 ||
      shape.least_group_size < 0 || shape.scratch_bytes_an_item < 0) {
    throw InputError(
        fmt::format("{} needs at least 1 element an item, and no negative group size or scratch",
                    describe(source)));
  }
  const auto grain = static_cast<std::uint64_t>(shape.reproducible_grain);
  if (grain > largest_grain || std::popcount(grain) > 1) {
    throw InputError(
        fmt::format("{} needs a reproducible_grain that is a power of two up to {}, not {}",
                    describe(source), largest_grain, shape.reproducible_grain));
  }
}

Index least_scratch_bytes(const BlockShape& shape) {
  return scratch_for(shape, least_group_size(shape));
}

BlockFit::BlockFit(const BlockShape& shape, const GroupLimits& limits, int usual_size)
    : group_size(shape.group_size > 0 ? shape.group_size : usual_size) {
  const auto fits = [&] {
    return group_size <= limits.items &&
           (shape.scratch_bytes_an_item == 0 ||
            scratch_for(shape, group_size) + left_to_the_skeleton <= limits.local_bytes);
  };
  while (!fits() && group_size / 2 >= least_group_size(shape)) group_size /= 2;
  const Index room =
      std::max(limits.local_bytes, limits.unreported_local_bytes) - left_to_the_skeleton;
  scratch_bytes =
      std::max(scratch_for(shape, group_size), std::min(shape.most_scratch_bytes, room));
}

KernelPlan finish_block(KernelWriter& writer, const Source& source, const BlockShape& shape,
                        const GroupLimits& limits, KernelWriter::Parts parts) {
  const BlockFit fit(shape, limits, parts.group_size);
  writer.declare(
      "__local ulong4 scfree_scratch[SCFREE_SCRATCH_BYTES > 0 ? (SCFREE_SCRATCH_BYTES + 31) / 32 : "
      "1]; ");
  parts.group_size = fit.group_size;
  parts.registers = shape.registers;
  parts.library.append(cl_kernels::matrix).append(cl_kernels::matrix_f64);
  parts.function = fmt::format(
      "#define SCFREE_PARAMETERS const long task_begin, const long task_size, __local void* "
      "scratch, ScfreeChecks* scfree_checks{}\n"
      "#define SCFREE_ARGUMENTS task_begin, task_size, scratch, scfree_checks{}\n{}{}\n"
      "#define SCFREE_CALL(scfree_begin, scfree_size) "
      "{}(scfree_begin, scfree_size, scfree_scratch, &scfree_checks{})\n",
      writer.declared(), writer.names(), line_directive(source.name, 1), source.text, source.name,
      writer.passed());

  KernelPlan plan = writer.finish(parts);
  plan.source.options += fmt::format(" -DSCFREE_SCRATCH_BYTES={}", fit.scratch_bytes);
  plan.takes_unreported_memory = limits.unreported_local_bytes > 0 &&
                                 fit.scratch_bytes + left_to_the_skeleton > limits.local_bytes;
  plan.fixed_case = shape.fixed_case;
  return plan;
}

}  // namespace scfree::detail
