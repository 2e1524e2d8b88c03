#include "codegen/totals_source.hpp"

#include <fmt/format.h>

#include <cstring>
#include <optional>
#include <utility>

#include <scfree/detail/exact_sum.hpp>

#include "cl_kernels.hpp"
#include "codegen/failed_check.hpp"
#include "codegen/totals.hpp"

namespace scfree::detail {
namespace {

bool uses_float_pairs(const Parameter& object, const Capabilities& device) {
  return is_floating_sum(object) && !device.f64;
}

std::string combine(const Parameter& object, const Capabilities& device) {
  switch (object.operation->kind) {
    case OperationKind::min:
      return "(b < a ? b : a)";
    case OperationKind::max:
      return "(a < b ? b : a)";
    case OperationKind::user:
      return fmt::format("{}(a, b)", object.operation->name);
    case OperationKind::sum:
    case OperationKind::exact_sum:
      break;
  }
  if (!is_floating_sum(object)) return "(TOTAL)((ulong)a + (ulong)b)";
  return device.f64 ? "(a + b)" : "scfree_add_pairs(a, b)";
}

std::string identity_words(const Operation& operation) {
  std::vector<std::uint32_t> words(operation.total.bytes / sizeof(std::uint32_t));
  std::memcpy(words.data(), operation.identity, operation.total.bytes);
  return fmt::format("{:#x}u", fmt::join(words, "u, "));
}

std::string atomic_combine_in(std::string_view space, std::string group_offset) {
  return with_definitions({{"SPACE", fmt::format("__{}", space)},
                           {"IN_SPACE(name)", fmt::format("OWN(name##_in_{})", space)},
                           {"ATOMIC_ADD_F64", fmt::format("scfree_atomic_add_f64_{}", space)},
                           {"IS_CROWDED", space == "global" ? "1" : "0"},
                           {"GROUP_OFFSET", std::move(group_offset)}},
                          cl_kernels::atomic_combine);
}

std::string exact_totals_source(const Parameter& object) {
  const int min_exponent = object.type.bytes == sizeof(float) ? ExactSum<float>::min_exponent
                                                              : ExactSum<double>::min_exponent;
  return with_definitions(
      {{"SIDE_WORDS", std::to_string(object.operation->total.bytes / 2 / sizeof(std::uint32_t))},
       {"LEAST_EXPONENT", fmt::format("({})", min_exponent)}},
      cl_kernels::exact_totals);
}

std::string plain_totals_source(const Parameter& object, Place place, const Capabilities& device) {
  return with_definitions(
      {{"TOTAL", total_type(object, device)},
       {"TOTAL_WORDS", std::to_string(object.operation->total.bytes / sizeof(std::uint32_t))},
       {"WIDEN(value)", uses_float_pairs(object, device) ? "(float2)(value, 0.0f)" : "value"},
       {"COMBINE(a, b)", combine(object, device)},
       {"IDENTITY_WORDS", identity_words(*object.operation)},
       {"METHOD", std::to_string(static_cast<int>(atomic_method(object, device)))},
       {"LOCAL_TOTALS", std::to_string(local_totals(object, place, register_replicas(device)))}},
      fmt::format("{}{}{}{}", cl_kernels::operation, atomic_combine_in("local", "get_group_id(0)"),
                  atomic_combine_in("global", "0"), cl_kernels::totals));
}

/// What may be emitted to `object`, if that is an integer narrower than a `long`.
std::optional<Range> emitted_bounds(const Parameter& object) {
  const DeviceType type = object.type;
  if (object.operation->kind == OperationKind::user || type.name == "float" ||
      type.bytes > sizeof(int))
    return std::nullopt;
  const Index values = Index{1} << 8 * type.bytes;
  return type.name.starts_with('u') ? Range{0, values} : Range{-values / 2, values / 2};
}

std::string emit_source(const Parameter& object, std::size_t position) {
  const std::optional<Range> bounds = emitted_bounds(object);
  return with_definitions(
      {{"FITS(value)", fmt::format("(value >= {}L && value < {}L)", bounds.value_or(Range{}).begin,
                                   bounds.value_or(Range{}).end)},
       {"CHECKS_VALUE", bounds ? "1" : "0"},
       {"VALUE_CHECK", std::to_string(check_code(position, Check::emitted_value))}},
      cl_kernels::emit);
}

}  // namespace

std::string with_definitions(std::initializer_list<Definition> definitions, std::string_view text) {
  std::string before;
  std::string after;
  for (const auto& [macro, meaning] : definitions) {
    before += fmt::format("#define {} {}\n", macro, meaning);
    after += fmt::format("#undef {}\n", macro.substr(0, macro.find('(')));
  }
  return before.append(text).append(after);
}

Definition own_names(const Parameter& parameter) {
  return {"OWN(scfree_name)", fmt::format("scfree_##scfree_name##_{}", parameter.symbol())};
}

std::string total_type(const Parameter& object, const Capabilities& device) {
  if (object.is_exact()) return fmt::format("scfree_Exact_{}", object.symbol());
  return std::string(uses_float_pairs(object, device) ? "float2" : object.operation->total.name);
}

std::string elementary_source(const Capabilities& device) {
  std::string text = with_definitions({{"T", "float"}, {"BYTES", "4"}}, cl_kernels::elementary);
  if (device.f64)
    text += with_definitions({{"T", "double"}, {"BYTES", "8"}}, cl_kernels::elementary);
  return text +
         "#undef exp\n#undef log\n#define exp(x) scfree_exp(x)\n#define log(x) scfree_log(x)\n";
}

std::string totals_source(const Parameter& object, std::size_t position, Place place,
                          const TotalsLayout& layout, const Capabilities& device) {
  const std::optional<Index> own = layout.group_offset(device, position);
  const Index offset = own.value_or(layout.offsets[position]);
  return with_definitions({own_names(object),
                           {"VALUE", std::string(object.type.name)},
                           {"KEYS", std::to_string(object.rows)},
                           {"PLACE", std::to_string(static_cast<int>(place))},
                           {"POSITION", std::to_string(position)},
                           {"WORKSPACE_OFFSET", std::to_string(offset)},
                           {"GROUP_STRIDE", std::to_string(own ? layout.locked_bytes(device) : 0)},
                           {"LARGE_SUMS_OFFSET", std::to_string(layout.bytes)}},
                          (object.is_exact() ? exact_totals_source(object)
                                             : plain_totals_source(object, place, device)) +
                              emit_source(object, position));
}

}  // namespace scfree::detail
