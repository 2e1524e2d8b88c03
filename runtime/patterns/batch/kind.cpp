#include "patterns/batch/kind.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <limits>

#include "cl_kernels.hpp"
#include "codegen/block.hpp"
#include "codegen/kernel_writer.hpp"
#include "codegen/language_rules.hpp"
#include "codegen/output_analysis.hpp"

#include "codegen/user_text.hpp"
#include "patterns/batch/fixed_case.hpp"

namespace scfree::detail {
namespace {

constexpr Index max_columns = std::numeric_limits<int>::max();

Index row_bytes_of(const Parameter& parameter) {
  return parameter.columns * static_cast<Index>(parameter.type.bytes);
}

/// Long rows begin on a cache line, and short ones where a vector of theirs could.
Index alignment_of(Index bytes) {
  return static_cast<Index>(std::bit_ceil(std::min<std::size_t>(bytes, 64)));
}

std::uint64_t next_serial() {
  static std::atomic<std::uint64_t> count = 0;
  return count.fetch_add(1, std::memory_order_relaxed);
}

}  // namespace

SharedBytes::SharedBytes(std::span<const std::byte> values)
    : bytes(values), serial(next_serial()) {}

Kind::Kind(const TaskFunction& function, std::size_t register_bytes)
    : name_(function.source->name),
      parameter_text_(function.source->parameters),
      text_(function.source->text),
      source_{function.source->kind,
              name_,
              parameter_text_,
              text_,
              function.source->file,
              function.source->line,
              function.source->declarations,
              function.source->expanded,
              function.source->char_is_signed},
      real_(function.real),
      block_(function.block != nullptr ? std::optional(*function.block) : std::nullopt),
      function_(function.function),
      cpu_task_(function.cpu_task),
      register_bytes_(register_bytes) {
  const std::vector<std::string_view> names =
      checked_parameter_names(source_, function.arguments.size());
  for (std::size_t i = 0; i < names.size(); ++i) add_parameter(names[i], function.arguments[i]);
  check_language(source_, type_names(parameters_));
  kernel_.emplace(source_, real_, parameters_, block_ ? &*block_ : nullptr, cpu_task_ != nullptr);
  kernel_->id.add("batch");
  kernel_->write = std::bind_front(&Kind::plan, this);
  for (std::size_t i = 0; i < names.size(); ++i)
    needs_zeros_ |= needs_zeros(source_, parameters_, i, function.block);
  offsets_.resize(names.size());
  input_bytes_ = lay_out(Role::in, lay_out(Role::table, 0));
  output_bytes_ = lay_out(Role::out, 0);
}

void Kind::add_parameter(std::string_view name, const Argument& argument) {
  Parameter parameter = Parameter::of(source_, name, argument);
  if (argument.role == Role::value) {
    const auto* bytes = static_cast<const std::byte*>(argument.values);
    parameter.values = values_.emplace_back(bytes, bytes + argument.type.bytes).data();
  } else {
    parameter.columns = argument.value_count;
    const Index fewest = argument.role == Role::table ? 1 : 0;
    if (parameter.columns < fewest || parameter.columns > max_columns) {
      refuse(name,
             fmt::format("needs {} to {} columns, not {}", fewest, max_columns, parameter.columns));
    }
    if (argument.role == Role::table) table_row_bytes_.push_back(row_bytes_of(parameter));
  }
  parameters_.push_back(parameter);
}

/// Places the parameters of `role` in a record that has `bytes`, and returns its new size.
Index Kind::lay_out(Role role, Index bytes) {
  Index alignment = bytes > 0 ? sizeof(TablePlace) : 1;
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    if (parameters_[i].role != role) continue;
    const Index size = role == Role::table ? sizeof(TablePlace) : row_bytes_of(parameters_[i]);
    alignment = std::max(alignment, alignment_of(size));
    offsets_[i] = round_up(bytes, alignment_of(size));
    bytes = offsets_[i] + size;
  }
  return round_up(bytes, alignment);
}

void Kind::refuse(std::string_view parameter, const std::string& problem) const {
  throw InputError(fmt::format("{}: \"{}\" {}", describe(source_), parameter, problem));
}

void Kind::check_tables(const Task& task) const {
  auto table = task.tables.begin();
  for (const Parameter& parameter : parameters_) {
    if (parameter.role != Role::table) continue;
    const Index bytes = std::ssize((*table++)->bytes);
    const Index row = row_bytes_of(parameter);
    if (bytes > 0 && bytes % row == 0 && bytes / row <= max_columns) continue;
    refuse(parameter.name,
           fmt::format("needs 1 to {} whole rows of {} values, but a task gives it {} values",
                       max_columns, parameter.columns, bytes / parameter.type.bytes));
  }
}

KernelPlan Kind::plan(const Capabilities& capabilities, int group_size) const {
  KernelWriter writer(source_, parameters_, capabilities, 0);
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const Parameter& parameter = parameters_[i];
    if (parameter.role == Role::value) {
      writer.add(i);
      continue;
    }
    if (parameter.role != Role::table) {
      const bool written = parameter.role == Role::out;
      writer.add_row(i,
                     fmt::format("(({}__global {}*)(scfree_{}put + {}))", written ? "" : "const ",
                                 parameter.type.name, written ? "out" : "in", offsets_[i]),
                     block_ ? &*block_ : nullptr);
      continue;
    }
    const std::string place = fmt::format("SCFREE_TABLE_PLACE({})", offsets_[i]);
    writer.pass_table(
        i, "__global",
        fill("(const __global {type}*)(scfree_cache + {more}.offset)", parameter, place),
        place + ".rows");
    writer.pass("const int", fill("scfree_rows_{name}", parameter), place + ".rows");
  }
  constexpr auto stage_value = KernelArgument::Kind::stage_value;
  writer.add_argument("const __global char* scfree_inputs", {stage_value, batch_inputs});
  writer.add_argument("__global char* scfree_outputs", {stage_value, batch_outputs});
  writer.add_argument("const __global char* scfree_cache", {stage_value, batch_cache});
  writer.define(fmt::format("#define SCFREE_INPUT_BYTES {}L\n#define SCFREE_OUTPUT_BYTES {}L\n",
                            input_bytes_, output_bytes_));

  KernelWriter::Parts parts{
      .real = real_.name, .group_size = group_size, .skeleton = std::string(cl_kernels::batch)};
  KernelPlan plan;
  if (block_) {
    plan = finish_block(writer, source_, *block_, capabilities.group, parts);
  } else {
    parts.function = writer.function("const long element", real_.name);
    plan = writer.finish(parts);
    plan.full_task = plan.group_size;
  }
  if (plan.fixed_case == nullptr) plan.fixed_case = &batch_case;
  return plan;
}

Kind::Steps::Steps(const Kind& kind) : kind_(&kind) {
  for (const Parameter& parameter : kind.parameters_) {
    operands_.push_back({parameter.values, 1, parameter.columns, &kind.source_,
                         static_cast<int>(operands_.size())});
  }
}

void Kind::Steps::point(Role role, std::byte* record) {
  for (std::size_t i = 0; i < operands_.size(); ++i) {
    if (kind_->parameters_[i].role == role) operands_[i].values = record + kind_->offsets_[i];
  }
}

void Kind::Steps::preprocess(Task& task, std::byte* input) {
  const auto places = static_cast<Index>(task.tables.size() * sizeof(TablePlace));
  point(Role::in, input);
  if (task.salvaged_input) {
    std::copy(task.salvaged_input->begin() + places, task.salvaged_input->end(), input + places);
    return;
  }
  std::fill(input + places, input + kind_->input_bytes_, std::byte{});
  task.preprocess(operands_.data());
}

void Kind::Steps::compute(const Task& task, std::byte* output) {
  for (std::size_t i = 0, table = 0; table < task.tables.size(); ++i) {
    if (kind_->parameters_[i].role != Role::table) continue;
    const std::span<const std::byte> bytes = task.tables[table]->bytes;
    // A function sees a table as const.
    operands_[i].values = const_cast<std::byte*>(bytes.data());
    operands_[i].rows = std::ssize(bytes) / kind_->table_row_bytes_[table++];
  }
  point(Role::out, output);
  if (kind_->needs_zeros_) std::fill_n(output, kind_->output_bytes_, std::byte{});
  kind_->cpu_task_(kind_->function_.get(), {0, 1}, operands_.data(), kind_->register_bytes_);
}

void Kind::Steps::compare(const Task& task, const std::byte* input, const std::byte* output,
                          bool denormals, CrossCheck& comparison) {
  std::vector<std::byte> own_input(input, input + kind_->input_bytes_);
  std::vector<std::byte> own_output(kind_->output_bytes_);
  const UnderflowWatch watch;
  point(Role::in, own_input.data());
  compute(task, own_output.data());
  const auto values_in = [&](const std::byte* record, std::size_t i) {
    return std::span(record + kind_->offsets_[i], row_bytes_of(kind_->parameters_[i]));
  };
  CrossCheck with_task = comparison;
  bool meets_denormals = watch.saw_any();
  for (std::size_t i = 0; i < operands_.size(); ++i) {
    const Parameter& parameter = kind_->parameters_[i];
    if (!is_row(parameter.role)) continue;
    const auto own = values_in(parameter.role == Role::in ? input : own_output.data(), i);
    meets_denormals |= has_denormals(parameter.type, own);
    if (parameter.role == Role::out)
      with_task.add(parameter.name, parameter.type, {}, own, values_in(output, i));
  }

  if (denormals || !meets_denormals) comparison = std::move(with_task);
}

void Kind::Steps::postprocess(Task& task, std::byte* output) {
  point(Role::out, output);
  task.postprocess(operands_.data());
}

}  // namespace scfree::detail
