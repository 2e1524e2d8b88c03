#include "patterns/reduction/kernel_source.hpp"

#include <fmt/format.h>

#include "cl_kernels.hpp"
#include "patterns/function/block.hpp"
#include "patterns/function/kernel_writer.hpp"
#include "patterns/function/user_text.hpp"

namespace scfree::detail {
namespace {

/// Passes the element's row. Returns the statements that load it into registers, if it goes there.
std::string add_rows(KernelWriter& writer, const Parameter& parameter, bool in_registers) {
  writer.add_array(parameter);
  const std::string row =
      fill("(scfree_array_{name} + (scfree_row - scfree_first_row_{name}) * columns({name}))",
           parameter);
  if (!in_registers) {
    const char* qualifier = parameter.role == Role::in ? "const " : "";
    writer.pass(fill("{more}__global {type}*", parameter, qualifier), parameter, row);
    return {};
  }
  writer.pass(fill("const __private {type}*", parameter), parameter,
              fill("scfree_row_{name}", parameter));
  return fill(
      "{type} scfree_row_{name}[columns({name})]; SCFREE_COPY_TO_PRIVATE(scfree_row_{name}, "
      "{more}, columns({name})); ",
      parameter, row);
}

/// Hides each `Constant` parameter behind its value.
std::string constants_of(std::span<const Parameter> parameters) {
  std::string text;
  for (const Parameter& parameter : parameters) {
    if (parameter.is_constant)
      text +=
          fill("enum {{ {name} = {more} }}; ", parameter, parameter.integer_text().value_or(""));
  }
  return text;
}

std::string element_text(const Source& source, std::span<const Parameter> parameters,
                         const KernelWriter& writer, std::string_view load) {
  return fmt::format(
      "{}SCFREE_INLINE void scfree_function(const long element{}) {{ {{ {}{} }} }}\n"
      "#define SCFREE_RUN_ELEMENT(index) const long scfree_row = index; {} "
      "scfree_function(scfree_row{})\n",
      line_directive(source.file, source.line), writer.declared(), constants_of(parameters),
      source.text, load, writer.passed());
}

std::string block_call(const Source& source, const KernelWriter& writer) {
  return fmt::format(
      "#define SCFREE_RUN_BLOCK(scfree_task) const long scfree_row = scfree_task.begin; "
      "{}(scfree_row, scfree_task.end - scfree_row, scfree_scratch{})\n",
      source.name, writer.passed());
}

}  // namespace

KernelPlan plan_reduction_kernel(const ReductionLoop& loop, std::span<const Parameter> parameters,
                                 const Capabilities& device, int group_size) {
  const bool block = loop.block != nullptr;
  const BlockShape shape = block ? *loop.block : BlockShape{};
  KernelWriter writer(*loop.source, parameters, device, scratch_bytes(shape, device));
  std::string load;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].role == Role::in || parameters[i].role == Role::out) {
      load += add_rows(writer, parameters[i], !block && writer.place_of(i) == Place::registers);
    } else {
      writer.add(i);
    }
  }
  const KernelWriter::Parts parts{
      .real = loop.real.name,
      .group_size = group_size,
      .function = block ? block_call(*loop.source, writer)
                        : element_text(*loop.source, parameters, writer, load),
      .skeleton = std::string(cl_kernels::reduction),
  };
  KernelPlan plan =
      block ? finish_block(writer, *loop.source, shape, device, parts) : writer.finish(parts);
  plan.full_task = Index{plan.group_size} * shape.elements_per_item;
  return plan;
}

}  // namespace scfree::detail
