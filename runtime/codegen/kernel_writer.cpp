#include "codegen/kernel_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "cl_kernels.hpp"
#include "codegen/failed_check.hpp"
#include "codegen/output_analysis.hpp"
#include "codegen/totals_source.hpp"
#include "codegen/user_text.hpp"

namespace scfree::detail {
namespace {

/// More local memory than this costs a GPU more in resident groups than it saves.
constexpr Index max_local_bytes = Index{48} << 10;
/// For the slot's own state, and whatever the compiler adds.
constexpr Index reserved_local_bytes = 512;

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

/// A struct that the host packs or aligns otherwise must not build.
std::string size_checks(std::span<const Parameter> parameters) {
  std::string text;
  for (const Parameter& parameter : parameters) {
    text += fill(
        "typedef char scfree_size_differs_from_the_hosts_{name}[sizeof({type}) == {more} ? 1 : "
        "-1];\n",
        parameter, std::to_string(parameter.type.bytes));
  }
  return text;
}

}  // namespace

std::string fill(std::string_view pattern, const Parameter& parameter, std::string_view more) {
  return fmt::format(fmt::runtime(pattern), fmt::arg("name", parameter.symbol()),
                     fmt::arg("type", parameter.type.name), fmt::arg("more", more));
}

KernelWriter::KernelWriter(const Source& source, std::span<const Parameter> parameters,
                           const Capabilities& device, Index scratch_bytes)
    : source_(&source),
      parameters_(parameters),
      device_(&device),
      places_(place_parameters(parameters, register_replicas(device),
                               std::min(device.group.local_bytes - scratch_bytes, max_local_bytes) -
                                   reserved_local_bytes)),
      shape_{parameters} {}

void KernelWriter::add(std::size_t position, const std::optional<std::string>& constant) {
  const Parameter& parameter = parameters_[position];
  if (parameter.role == Role::table) add_table(position);
  if (parameter.role == Role::reduction) add_reduction(position);
  if (parameter.role == Role::value) add_value(position, constant);
}

void KernelWriter::pass(const std::string& type, std::string_view symbol,
                        const std::string& argument) {
  declared_ += fmt::format(", {} {}", type, symbol);
  names_ += fmt::format(", {}", symbol);
  passed_ += fmt::format(", {}", argument);
}

void KernelWriter::add_argument(std::string_view declaration, KernelArgument argument) {
  kernel_parameters_.append(", ").append(declaration);
  arguments_.push_back(argument);
}

void KernelWriter::add_array(std::size_t position) {
  const Parameter& parameter = parameters_[position];
  add_argument(fill("__global {type}* scfree_array_{name}", parameter),
               {KernelArgument::Kind::array, position});
  add_argument(fill("long scfree_first_row_{name}", parameter),
               {KernelArgument::Kind::first_row, position});
}

void KernelWriter::limit(std::size_t position, Check check, const std::string& bound) {
  limits_ += fmt::format("(code) == {} ? {} : ", check_code(position, check), bound);
}

void KernelWriter::shape_rows(std::size_t position, RowShape shape) {
  shape_.rows[position] = shape;
  limit(position, Check::column, std::to_string(shape.columns));
  if (shape.ends > 0) limit(position, Check::end, std::to_string(shape.ends));
  definitions_ += fill("#define scfree_columns_{name} {more}\n", parameters_[position],
                       std::to_string(shape.columns));
}

void KernelWriter::add_row(std::size_t position, const std::string& address,
                           const BlockShape* block) {
  const Parameter& parameter = parameters_[position];
  shape_rows(position, {parameter.columns});
  const std::string entry = fmt::format(
      " DO({}, {}, {}, {:d}, {:d}, {})", position, parameter.type.name, parameter.columns,
      parameter.role != Role::out, parameter.role != Role::in, address);
  const char* qualifier = parameter.role == Role::in ? "const " : "";
  if (block == nullptr && places_[position] == Place::registers) {
    private_rows_ += entry;
    pass(fill("{more}__private {type}*", parameter, qualifier), parameter.symbol(),
         fmt::format("scfree_row_{}", position));
    return;
  }
  if (parameter.role == Role::out && needs_zeros(*source_, parameters_, position, block))
    cleared_rows_ += entry;
  pass(fill("{more}__global {type}*", parameter, qualifier), parameter.symbol(), address);
}

void KernelWriter::pass_table(std::size_t position, std::string_view space,
                              const std::string& address, const std::string& rows) {
  const Parameter& parameter = parameters_[position];
  limit(position, Check::table_row, rows);
  limit(position, Check::table_column, std::to_string(parameter.columns));
  // A batch's table has rows of any number.
  const bool is_small = parameter.array != nullptr &&
                        parameter.rows * parameter.columns <= std::numeric_limits<int>::max();
  definitions_ +=
      fill("#define scfree_columns_{name} {more}\n", parameter, std::to_string(parameter.columns));
  definitions_ += with_definitions(
      {own_names(parameter),
       {"VALUE", std::string(parameter.type.name)},
       {"SPACE", std::string(space)},
       {"COLUMNS", std::to_string(parameter.columns)},
       {"OFFSET", is_small ? "uint" : "ulong"},
       {"ROW_CHECK", std::to_string(check_code(position, Check::table_row))},
       {"COLUMN_CHECK", std::to_string(check_code(position, Check::table_column))}},
      cl_kernels::table);
  pass(fill("const {more} {type}*", parameter, space), parameter.symbol(), address);
}

void KernelWriter::add_table(std::size_t position) {
  const Parameter& parameter = parameters_[position];
  add_array(position);
  const std::string rows = std::to_string(parameter.rows);
  definitions_ += fill("#define scfree_rows_{name} {more}\n", parameter, rows);
  if (places_[position] != Place::local)
    return pass_table(position, "__global", fill("scfree_array_{name}", parameter), rows);
  const std::string values = std::to_string(parameter.rows * parameter.columns);
  declare_ += fill("__local {type} scfree_local_{name}[{more}] __attribute__((aligned(16))); ",
                   parameter, values);
  open_ += fill("SCFREE_COPY_TO_LOCAL(scfree_local_{name}, scfree_array_{name}, {more}); ",
                parameter, values);
  pass_table(position, "__local", fill("scfree_local_{name}", parameter), rows);
}

void KernelWriter::add_reduction(std::size_t position) {
  const Parameter& parameter = parameters_[position];
  const Place place = places_[position];
  definitions_ +=
      fill("#define scfree_keys_{name} {more}L\n", parameter, std::to_string(parameter.rows));
  definitions_ += totals_source(parameter, position, place, TotalsLayout(parameters_), *device_);
  declare_ +=
      fmt::format("__local {} scfree_local_{}[{}] __attribute__((aligned(16))); ",
                  total_type(parameter, *device_), parameter.symbol(),
                  std::max<Index>(1, local_totals(parameter, place, register_replicas(*device_))));
  declare_ += fill("scfree_Totals_{name} scfree_object_{name}; ", parameter);
  open_ +=
      fill("scfree_open_{name}(&scfree_object_{name}, scfree_workspace, scfree_local_{name}); ",
           parameter);
  flush_ += fill("scfree_flush_{name}(&scfree_object_{name}); ", parameter);
  close_ += fill("scfree_close_{name}(&scfree_object_{name}); ", parameter);
  pass(fill("scfree_Totals_{name}*", parameter), parameter.symbol(),
       fill("&scfree_object_{name}", parameter));
}

void KernelWriter::add_value(std::size_t position, const std::optional<std::string>& constant) {
  const Parameter& parameter = parameters_[position];
  add_argument(fill("{type} scfree_value_{name}", parameter),
               {KernelArgument::Kind::parameter, position, parameter.type.bytes});
  pass(fill("{type}", parameter), parameter.symbol(),
       constant.value_or(fill("scfree_value_{name}", parameter)));
}

std::string KernelWriter::function(std::string_view context, std::string_view real) const {
  return fmt::format(
      "{}SCFREE_INLINE void scfree_function({}, ScfreeChecks* scfree_checks{}) {{ {{ {}{} }} "
      "}}\n",
      line_directive(source_->file, source_->line), context, declared_, constants_of(parameters_),
      opencl_body(*source_, shape_, real, *device_));
}

/// The skeleton names the parameters' types as the user does, and a block function names anything
/// so.
std::string KernelWriter::users_text(const std::string& function) const {
  const std::vector<std::string_view> types = type_names(parameters_);
  std::vector<const Declaration*> of_types;
  std::vector<const Declaration*> of_block;
  std::string text;
  for (const Declaration* declaration : declarations_used(*source_, types)) {
    text += line_directive(declaration->file, declaration->line) +
            opencl_declaration(*declaration, *source_, *device_) + '\n';
    if (std::ranges::count(types, declaration->name) > 0) {
      of_types.push_back(declaration);
    } else if (source_->kind == FunctionKind::block) {
      of_block.push_back(declaration);
    }
  }
  text += line_directive("scfree", 1) + define_names(of_types) + size_checks(parameters_) +
          definitions_;
  return text + define_names(of_block) + function + line_directive("scfree", 1) +
         undefine_names(of_block);
}

KernelPlan KernelWriter::finish(const Parts& parts) const {
  KernelPlan plan;
  plan.group_size = parts.group_size;
  plan.arguments = arguments_;
  const TotalsLayout totals(parameters_);
  plan.source.has_locks = totals.locked_bytes(*device_) > 0;
  if (const int blocks = totals.group_blocks(*device_); blocks > 0) plan.max_groups = blocks;
  std::string& text = plan.source.text;
  text = fmt::format(
      "#define SCFREE_GROUP_SIZE {}\n#define SCFREE_REAL {}\n#define SCFREE_LOCK_TRIES {}u\n",
      plan.group_size, parts.real, device_->is_cpu() ? 0xffffffffU : 1U << 22);
  // NVIDIA's compiler ignores a limit on registers if it is told the group's size.
  const bool limited = parts.registers > 0 && device_->nvidia;
  if (limited) plan.source.options = fmt::format(" -cl-nv-maxrregcount={}", parts.registers);
  text += fmt::format("#define SCFREE_DECLARES_GROUP_SIZE {:d}\n", !limited);
  text += fmt::format("#define SCFREE_REPRODUCIBLE {:d}\n", device_->reproducible);
  text.append(cl_kernels::mailbox)
      .append(cl_kernels::workspace)
      .append(cl_kernels::fixed_point)
      .append(cl_kernels::vocabulary)
      .append(cl_kernels::rewritten)
      .append(cl_kernels::checks)
      .append(cl_kernels::rows)
      .append(device_->reproducible ? elementary_source(*device_) : "")
      .append(parts.library)
      .append(users_text(parts.function));
  text += fmt::format(
      "#define SCFREE_EACH_ROW(DO){}\n#define SCFREE_EACH_CLEARED(DO){}\n#define SCFREE_PASSED "
      "{}\n",
      private_rows_, cleared_rows_, passed_);
  text += fmt::format(
      "#define SCFREE_KERNEL_PARAMETERS {}\n"
      "#define SCFREE_DECLARE {}\n#define SCFREE_OPEN {}\n#define SCFREE_FLUSH {}\n#define "
      "SCFREE_CLOSE {}\n",
      kernel_parameters_, declare_, open_, flush_, close_);
  text += fmt::format("#define SCFREE_LIMIT_OF(code) ({}0)\n", limits_);
  text += parts.skeleton;
  return plan;
}

}  // namespace scfree::detail
