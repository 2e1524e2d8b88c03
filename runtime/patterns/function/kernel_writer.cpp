#include "patterns/function/kernel_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "cl_kernels.hpp"
#include "patterns/function/totals_source.hpp"
#include "patterns/function/user_text.hpp"

namespace scfree::detail {
namespace {

/// More local memory than this costs a GPU more in resident groups than it saves.
constexpr Index most_local_bytes = Index{48} << 10;
/// For the slot's own state, and whatever the compiler adds.
constexpr Index reserved_local_bytes = 512;

/// The structs and operations that the skeleton names on behalf of `parameters`.
std::vector<std::string_view> type_names(std::span<const Parameter> parameters) {
  std::vector<std::string_view> names;
  for (const Parameter& parameter : parameters) {
    names.push_back(parameter.type.name);
    if (parameter.role == Role::reduction && parameter.operation->kind == OperationKind::user) {
      names.push_back(parameter.operation->name);
    }
  }
  return names;
}

}  // namespace

std::optional<std::string> obstacle_for(const Source& source, std::span<const Parameter> parameters,
                                        const Accelerator& accelerator, bool whole_text) {
  const auto has_double = [](std::string_view text) {
    return mentions(text, "double") || mentions(text, "Double");
  };
  const auto needs_f64 = [&] {
    const std::vector<std::string_view> types = type_names(parameters);
    return (whole_text && has_double(source.text)) || std::ranges::any_of(types, has_double) ||
           std::ranges::any_of(declarations_used(source, types), has_double, &Declaration::text);
  };
  if (!accelerator.device.capabilities().f64 && needs_f64())
    return "it has no f64; use floats (--precision f32)";

  const Index largest = accelerator.memory.largest_buffer();
  const auto too_large = [&](std::string_view what, Index bytes) {
    return fmt::format("{} needs a buffer of {} bytes, and the largest allowed is {}", what, bytes,
                       largest);
  };
  if (const Index bytes = TotalsLayout(parameters).bytes; bytes > largest)
    return too_large("the reduction", bytes);
  for (const Parameter& parameter : parameters) {
    if (parameter.role == Role::table && parameter.bytes() > largest)
      return too_large(fmt::format("the table \"{}\"", parameter.name), parameter.bytes());
  }
  return std::nullopt;
}

std::string fill(std::string_view pattern, const Parameter& parameter, std::string_view more) {
  return fmt::format(fmt::runtime(pattern), fmt::arg("name", parameter.name),
                     fmt::arg("type", parameter.type.name), fmt::arg("more", more));
}

KernelWriter::KernelWriter(const Source& source, std::span<const Parameter> parameters,
                           const Capabilities& device, Index scratch_bytes)
    : source_(&source),
      parameters_(parameters),
      device_(&device),
      places_(place_parameters(
          parameters, std::min(device.local_memory_bytes - scratch_bytes, most_local_bytes) -
                          reserved_local_bytes)) {}

void KernelWriter::add(std::size_t position, const std::optional<std::string>& constant) {
  const Parameter& parameter = parameters_[position];
  if (parameter.role == Role::table) add_table(parameter, places_[position]);
  if (parameter.role == Role::reduction) add_reduction(position);
  if (parameter.role == Role::value) add_value(parameter, constant);
}

void KernelWriter::pass(const std::string& type, const Parameter& parameter,
                        const std::string& argument) {
  declared_ += fmt::format(", {} {}", type, parameter.name);
  relayed_ += fmt::format(", {} scfree_user_{}", type, parameter.name);
  relayed_names_ += fmt::format(", scfree_user_{}", parameter.name);
  names_ += fmt::format(", {}", parameter.name);
  passed_ += fmt::format(", {}", argument);
}

void KernelWriter::add_array(const Parameter& parameter) {
  ++array_count_;
  kernel_arrays_ +=
      fill(", __global {type}* scfree_array_{name}, long scfree_first_row_{name}", parameter);
  definitions_ +=
      fill("#define scfree_columns_{name} {more}\n", parameter, std::to_string(parameter.columns));
}

void KernelWriter::add_table(const Parameter& parameter, Place place) {
  add_array(parameter);
  const Index values = parameter.rows * parameter.columns;
  definitions_ +=
      fill("#define scfree_rows_{name} {more}\n", parameter, std::to_string(parameter.rows));
  definitions_ += fill("typedef {more} scfree_offset_{name};\n", parameter,
                       values <= std::numeric_limits<int>::max() ? "uint" : "ulong");
  if (place == Place::local) {
    declare_ += fill("__local {type} scfree_local_{name}[{more}] __attribute__((aligned(16))); ",
                     parameter, std::to_string(values));
    open_ += fill("SCFREE_COPY_TO_LOCAL(scfree_local_{name}, scfree_array_{name}, {more}); ",
                  parameter, std::to_string(values));
    pass(fill("const __local {type}*", parameter), parameter,
         fill("scfree_local_{name}", parameter));
  } else {
    pass(fill("const __global {type}*", parameter), parameter,
         fill("scfree_array_{name}", parameter));
  }
}

void KernelWriter::add_reduction(std::size_t position) {
  const Parameter& parameter = parameters_[position];
  const Place place = places_[position];
  const Index offset = TotalsLayout(parameters_).offsets[position];
  definitions_ +=
      fill("#define scfree_keys_{name} {more}L\n", parameter, std::to_string(parameter.rows));
  definitions_ += totals_source(parameter, position, place, offset, *device_);
  declare_ += fmt::format("__local {} scfree_local_{}[{}] __attribute__((aligned(16))); ",
                          total_type(parameter, *device_), parameter.name,
                          std::max<Index>(1, local_totals(parameter, place)));
  declare_ += fill("scfree_Totals_{name} scfree_object_{name}; ", parameter);
  open_ +=
      fill("scfree_open_{name}(&scfree_object_{name}, scfree_workspace, scfree_local_{name}); ",
           parameter);
  flush_ += fill("scfree_flush_{name}(&scfree_object_{name}); ", parameter);
  close_ += fill("scfree_close_{name}(&scfree_object_{name}); ", parameter);
  pass(fill("scfree_Totals_{name}*", parameter), parameter,
       fill("&scfree_object_{name}", parameter));
}

void KernelWriter::add_value(const Parameter& parameter,
                             const std::optional<std::string>& constant) {
  value_bytes_.push_back(parameter.type.bytes);
  kernel_values_ += fill(", {type} scfree_value_{name}", parameter);
  pass(fill("{type}", parameter), parameter,
       constant.value_or(fill("scfree_value_{name}", parameter)));
}

KernelPlan KernelWriter::finish(const Parts& parts) const {
  KernelPlan plan;
  plan.group_size = parts.group_size;
  plan.argument_bytes.assign(2 * array_count_ + 1, sizeof(cl_long));
  plan.argument_bytes.insert(plan.argument_bytes.end(), value_bytes_.begin(), value_bytes_.end());

  std::string& text = plan.source;
  text = fmt::format(
      "#define SCFREE_GROUP_SIZE {}\n#define SCFREE_REAL {}\n#define SCFREE_LOCK_TRIES {}u\n",
      plan.group_size, parts.real, device_->is_cpu() ? 0xffffffffU : 1U << 22);
  // NVIDIA's compiler ignores a limit on registers if it is told the group's size.
  const bool limited = parts.registers > 0 && device_->nvidia;
  if (limited) plan.options = fmt::format(" -cl-nv-maxrregcount={}", parts.registers);
  text += fmt::format("#define SCFREE_DECLARES_GROUP_SIZE {:d}\n", !limited);
  text += fmt::format("#define SCFREE_REPRODUCIBLE {:d}\n", device_->reproducible);
  text.append(cl_kernels::mailbox)
      .append(cl_kernels::workspace)
      .append(cl_kernels::fixed_point)
      .append(cl_kernels::vocabulary)
      .append(device_->reproducible ? elementary_source(*device_) : "")
      .append(parts.library);
  const std::vector<std::string_view> types = type_names(parameters_);
  std::vector<const Declaration*> hidden;  // From the skeleton.
  for (const Declaration* declaration : declarations_used(*source_, types)) {
    text += opencl_text(*declaration);
    if (std::ranges::count(types, declaration->name) == 0) hidden.push_back(declaration);
  }
  text += line_directive("scfree", 1) + undefine_names(hidden) + definitions_;
  text += define_names(hidden) + parts.function;
  text += line_directive("scfree", 1) + undefine_names(hidden);
  text += fmt::format(
      "#define SCFREE_KERNEL_PARAMETERS {}, __global ScfreeWorkspace* scfree_workspace{}\n"
      "#define SCFREE_DECLARE {}\n#define SCFREE_OPEN {}\n#define SCFREE_FLUSH {}\n#define "
      "SCFREE_CLOSE {}\n",
      kernel_arrays_, kernel_values_, declare_, open_, flush_, close_);
  text += parts.skeleton;
  return plan;
}

}  // namespace scfree::detail
