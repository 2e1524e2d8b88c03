#include "codegen/kernel.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "codegen/block.hpp"
#include "codegen/layout.hpp"

namespace scfree::detail {
namespace {

Hash hash_kernel(const Source& source, DeviceType real, std::span<const Parameter> parameters,
                 const BlockShape* block) {
  Hash hash = hash_function(source, real);
  for (const Parameter& parameter : parameters) {
    hash.add(parameter.role, parameter.type.name, parameter.type.bytes, parameter.columns,
             is_row(parameter.role) ? 0 : parameter.rows, parameter.accesses);
    if (parameter.is_constant) hash.add(parameter.integer_text().value_or(""));
    if (const Operation* operation = parameter.operation) {
      hash.add(operation->kind, operation->name, operation->total.bytes);
      if (operation->kind == OperationKind::user)
        hash.add(
            std::span(static_cast<const std::byte*>(operation->identity), operation->total.bytes));
    }
  }
  if (block != nullptr) {
    hash.add(block->group_size, block->least_group_size, block->elements_per_item,
             block->scratch_bytes, block->scratch_bytes_an_item, block->most_scratch_bytes,
             block->registers, block->reproducible_grain, block->overwrites_outputs,
             block->rounds_as_written);
  }
  return hash;
}

/// A block function's text may ask SCFREE_F64 for itself.
bool needs_f64(const Kernel& kernel) {
  const auto has_double = [](std::string_view text) {
    return mentions(text, "double") || mentions(text, "Double");
  };
  const std::vector<std::string_view> types = type_names(kernel.parameters);
  return (kernel.block == nullptr && has_double(kernel.source->text)) ||
         std::ranges::any_of(types, has_double) ||
         std::ranges::any_of(declarations_used(*kernel.source, types), has_double,
                             &Declaration::text);
}

}  // namespace

Hash hash_function(const Source& source, DeviceType real) {
  Hash hash(source.kind, source.name, source.parameters, source.text, source.expanded,
            source.char_is_signed, real.name);
  for (const Declaration* next = source.declarations; next != nullptr; next = next->previous) {
    hash.add(next->name, next->text, next->expanded);
    if (!next->number) continue;
    const auto leading = static_cast<double>(*next->number);
    hash.add(leading, std::isfinite(leading) ? static_cast<double>(*next->number - leading) : 0);
  }
  return hash;
}

Kernel::Kernel(const Source& function, DeviceType real_type, std::span<const Parameter> given,
               const BlockShape* shape, bool runs_on_cpu)
    : source(&function),
      real(real_type),
      parameters(given),
      block(shape),
      has_cpu_code(runs_on_cpu),
      id(hash_kernel(function, real_type, given, shape)) {
  if (!has_cpu_code && !has_device_code())
    throw InputError(fmt::format("{} has neither CPU nor OpenCL code", subject()));
  if (block != nullptr) check_shape(function, *block);
}

std::optional<std::string> Kernel::unsupported_reason(const Capabilities& device,
                                                      Index largest_buffer) const {
  if (block != nullptr && least_scratch_bytes(*block) > device.group.local_bytes) {
    return fmt::format("it needs {} bytes of scratch, and a group has {}",
                       least_scratch_bytes(*block), device.group.local_bytes);
  }
  if (!device.f64 && needs_f64(*this)) return "it has no f64; use floats (`precision=f32`)";
  const auto too_large = [&](std::string_view what, Index bytes) {
    return fmt::format("{} needs a buffer of {} bytes, and the largest allowed is {}", what, bytes,
                       largest_buffer);
  };
  if (const Index bytes = TotalsLayout(parameters).device_bytes(device); bytes > largest_buffer)
    return too_large("the reduction", bytes);
  for (const Parameter& parameter : parameters) {
    if (parameter.role == Role::table && parameter.bytes() > largest_buffer)
      return too_large(fmt::format("the table \"{}\"", parameter.name), parameter.bytes());
  }
  return std::nullopt;
}

}  // namespace scfree::detail
