#include "patterns/reduction/kernel_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "cl_kernels.hpp"
#include "patterns/reduction/totals_source.hpp"
#include "patterns/user_text.hpp"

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

/// Collects, parameter by parameter, the pieces of text that the skeleton is made of.
class KernelWriter {
 public:
  KernelWriter(const ReductionLoop& loop, const Capabilities& device)
      : loop_(&loop), device_(&device) {}

  void add_rows(const Parameter& parameter, Place place);
  void add_table(const Parameter& parameter, Place place);
  void add_reduction(const Parameter& parameter, std::size_t position, Place place, Index offset);
  void add_value(const Parameter& parameter);

  KernelPlan finish(std::span<const Parameter> parameters, int group_size);

 private:
  /// Formats with `{name}` and `{type}` of the parameter, and `{more}`.
  template <class More = int>
  static std::string fill(std::string_view pattern, const Parameter& parameter,
                          const More& more = 0) {
    return fmt::format(fmt::runtime(pattern), fmt::arg("name", parameter.name),
                       fmt::arg("type", parameter.type.name), fmt::arg("more", more));
  }
  void add_array(const Parameter& parameter);
  void pass(std::string declaration, const Parameter& parameter, std::string argument);
  std::string function_text() const;

  const ReductionLoop* loop_;
  const Capabilities* device_;
  std::string definitions_;
  std::string kernel_arrays_;
  std::string kernel_values_;
  std::size_t array_count_ = 0;
  std::vector<std::size_t> value_bytes_;
  // The user's function: what it declares, the names in that, and what the skeleton passes.
  std::string declared_;
  std::string names_;
  std::string passed_;
  // The skeleton's steps.
  std::string declare_;
  std::string open_;
  std::string load_;
  std::string flush_;
  std::string close_;
};

void KernelWriter::pass(std::string declaration, const Parameter& parameter, std::string argument) {
  declared_ += ", " + std::move(declaration);
  names_ += fmt::format(", {}", parameter.name);
  passed_ += ", " + std::move(argument);
}

void KernelWriter::add_array(const Parameter& parameter) {
  ++array_count_;
  kernel_arrays_ +=
      fill(", __global {type}* scfree_array_{name}, long scfree_first_row_{name}", parameter);
  definitions_ += fill("#define scfree_columns_{name} {more}\n", parameter, parameter.columns);
}

void KernelWriter::add_rows(const Parameter& parameter, Place place) {
  add_array(parameter);
  const std::string row =
      fill("(scfree_array_{name} + (scfree_row - scfree_first_row_{name}) * columns({name}))",
           parameter);
  if (place == Place::registers && loop_->block == nullptr) {
    load_ += fill(
        "{type} scfree_row_{name}[columns({name})]; SCFREE_COPY_TO_PRIVATE(scfree_row_{name}, "
        "{more}, columns({name})); ",
        parameter, row);
    pass(fill("const __private {type}* {name}", parameter), parameter,
         fill("scfree_row_{name}", parameter));
  } else {
    pass(fill("{more}__global {type}* {name}", parameter,
              parameter.role == Role::in ? "const " : ""),
         parameter, row);
  }
}

void KernelWriter::add_table(const Parameter& parameter, Place place) {
  add_array(parameter);
  const Index values = parameter.rows * parameter.columns;
  definitions_ += fill("#define scfree_rows_{name} {more}\n", parameter, parameter.rows);
  definitions_ += fill("typedef {more} scfree_offset_{name};\n", parameter,
                       values <= std::numeric_limits<int>::max() ? "uint" : "ulong");
  if (place == Place::local) {
    declare_ += fill("__local {type} scfree_local_{name}[{more}] __attribute__((aligned(16))); ",
                     parameter, values);
    open_ += fill("SCFREE_COPY_TO_LOCAL(scfree_local_{name}, scfree_array_{name}, {more}); ",
                  parameter, values);
    pass(fill("const __local {type}* {name}", parameter), parameter,
         fill("scfree_local_{name}", parameter));
  } else {
    pass(fill("const __global {type}* {name}", parameter), parameter,
         fill("scfree_array_{name}", parameter));
  }
}

void KernelWriter::add_reduction(const Parameter& parameter, std::size_t position, Place place,
                                 Index offset) {
  definitions_ += fill("#define scfree_keys_{name} {more}L\n", parameter, parameter.rows);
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
  pass(fill("scfree_Totals_{name}* {name}", parameter), parameter,
       fill("&scfree_object_{name}", parameter));
}

void KernelWriter::add_value(const Parameter& parameter) {
  value_bytes_.push_back(parameter.type.bytes);
  kernel_values_ += fill(", {type} scfree_value_{name}", parameter);
  pass(fill("{type} {name}", parameter), parameter, fill("scfree_value_{name}", parameter));
}

std::string KernelWriter::function_text() const {
  const Source& source = *loop_->source;
  if (loop_->block == nullptr) {
    return fmt::format(
        "{}SCFREE_INLINE void scfree_function(const long element{}) {}\n"
        "#define SCFREE_RUN_ELEMENT(index) const long scfree_row = index; {} "
        "scfree_function(scfree_row{})\n",
        line_directive(source.file, source.line), declared_, source.text, load_, passed_);
  }
  return fmt::format(
      "#define SCFREE_PARAMETERS const long task_begin, const long task_size, __local void* "
      "scratch{}\n"
      "#define SCFREE_ARGUMENTS task_begin, task_size, scratch{}\n{}{}\n"
      "#define SCFREE_RUN_BLOCK(scfree_task) const long scfree_row = scfree_task.begin; "
      "{}(scfree_row, scfree_task.end - scfree_row, scfree_scratch{})\n",
      declared_, names_, line_directive(source.name, 1), source.text, source.name, passed_);
}

KernelPlan KernelWriter::finish(std::span<const Parameter> parameters, int group_size) {
  const BlockShape shape = loop_->block != nullptr ? *loop_->block : BlockShape{};
  KernelPlan plan;
  plan.group_size = shape.group_size > 0 ? shape.group_size : group_size;
  plan.full_task = Index{plan.group_size} * shape.elements_per_item;
  plan.argument_bytes.assign(2 * array_count_ + 1, sizeof(cl_long));
  plan.argument_bytes.insert(plan.argument_bytes.end(), value_bytes_.begin(), value_bytes_.end());
  if (loop_->block != nullptr) {
    declare_ += fmt::format("__local ulong4 scfree_scratch[{}]; ",
                            std::max<Index>(1, ceil_div(shape.scratch_bytes, sizeof(cl_ulong4))));
  }

  std::string& text = plan.source;
  text = fmt::format(
      "#define SCFREE_GROUP_SIZE {}\n#define SCFREE_REAL {}\n#define SCFREE_LOCK_TRIES {}u\n",
      plan.group_size, loop_->real.name, device_->is_cpu() ? 0xffffffffU : 1U << 22);
  // NVIDIA's compiler ignores a limit on registers if it is told the group's size.
  const bool limited = shape.registers > 0 && device_->nvidia;
  if (limited) plan.options = fmt::format(" -cl-nv-maxrregcount={}", shape.registers);
  text += fmt::format("#define SCFREE_DECLARES_GROUP_SIZE {:d}\n", !limited);
  text.append(cl_kernels::mailbox)
      .append(cl_kernels::workspace)
      .append(cl_kernels::fixed_point)
      .append(cl_kernels::vocabulary);
  if (loop_->block != nullptr) text += cl_kernels::matrix;
  const std::vector<std::string_view> types = type_names(parameters);
  std::vector<const Declaration*> hidden;  // From the skeleton.
  for (const Declaration* declaration : declarations_of(*loop_, parameters)) {
    text += opencl_text(*declaration);
    if (std::ranges::count(types, declaration->name) == 0) hidden.push_back(declaration);
  }
  text += line_directive("scfree", 1) + undefine_names(hidden) + definitions_;
  text += define_names(hidden) + function_text();
  text += line_directive("scfree", 1) + undefine_names(hidden);
  text += fmt::format(
      "#define SCFREE_KERNEL_PARAMETERS {}, __global ScfreeWorkspace* scfree_workspace{}\n"
      "#define SCFREE_DECLARE {}\n#define SCFREE_OPEN {}\n#define SCFREE_FLUSH {}\n#define "
      "SCFREE_CLOSE {}\n",
      kernel_arrays_, kernel_values_, declare_, open_, flush_, close_);
  text += cl_kernels::reduction;
  return plan;
}

}  // namespace

std::vector<const Declaration*> declarations_of(const ReductionLoop& loop,
                                                std::span<const Parameter> parameters) {
  return declarations_used(*loop.source, type_names(parameters));
}

KernelPlan plan_reduction_kernel(const ReductionLoop& loop, std::span<const Parameter> parameters,
                                 const Capabilities& device, int group_size) {
  const Index scratch_bytes = loop.block != nullptr ? loop.block->scratch_bytes : 0;
  const Index local_bytes =
      std::min(device.local_memory_bytes - scratch_bytes, most_local_bytes) - reserved_local_bytes;
  const std::vector<Place> places = place_parameters(parameters, local_bytes);
  const TotalsLayout layout(parameters);

  KernelWriter writer(loop, device);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Parameter& parameter = parameters[i];
    switch (parameter.role) {
      case Role::in:
      case Role::out:
        writer.add_rows(parameter, places[i]);
        break;
      case Role::table:
        writer.add_table(parameter, places[i]);
        break;
      case Role::reduction:
        writer.add_reduction(parameter, i, places[i], layout.offsets[i]);
        break;
      case Role::value:
        writer.add_value(parameter);
        break;
    }
  }
  return writer.finish(parameters, group_size);
}

}  // namespace scfree::detail
