#include "codegen/kernel_id.hpp"

#include <fmt/core.h>

#include <cmath>

namespace scfree::detail {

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
    hash.add(block->group_size, block->elements_per_item, block->scratch_bytes,
             block->most_scratch_bytes, block->registers, block->reproducible_grain,
             block->overwrites_outputs, block->rounds_as_written);
  }
  return hash;
}

std::string kernel_id(const Hash& hash) { return fmt::format("{:016x}", hash.value()); }

}  // namespace scfree::detail
