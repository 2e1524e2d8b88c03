#include "codegen/block.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "cl_kernels.hpp"
#include "codegen/user_text.hpp"
#include "schedule/policy.hpp"

namespace scfree::detail {
namespace {

Index scratch_within(const BlockShape& shape, Index local_bytes) {
  constexpr Index left_to_the_skeleton = 1024;
  return std::max(shape.scratch_bytes,
                  std::min(shape.most_scratch_bytes, local_bytes - left_to_the_skeleton));
}

std::string scratch_option(Index bytes) { return fmt::format(" -DSCFREE_SCRATCH_BYTES={}", bytes); }

}  // namespace

void check_shape(const Source& source, const BlockShape& shape) {
  if (shape.group_size < 0 || shape.elements_per_item < 1 || shape.scratch_bytes < 0) {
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

Index scratch_bytes(const BlockShape& shape, const Capabilities& device) {
  return scratch_within(shape, std::max(device.local_memory_bytes, device.unreported_local_bytes));
}

KernelPlan finish_block(KernelWriter& writer, const Source& source, const BlockShape& shape,
                        const Capabilities& device, KernelWriter::Parts parts) {
  writer.declare(
      "__local ulong4 scfree_scratch[SCFREE_SCRATCH_BYTES > 0 ? (SCFREE_SCRATCH_BYTES + 31) / 32 : "
      "1]; ");
  if (shape.group_size > 0) parts.group_size = shape.group_size;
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
  const Index hoped = scratch_bytes(shape, device);
  if (const Index sure = scratch_within(shape, device.local_memory_bytes); sure < hoped)
    plan.lesser_options = plan.options + scratch_option(sure);
  plan.options += scratch_option(hoped);
  return plan;
}

}  // namespace scfree::detail
