#include "patterns/stencil/stencil_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cl_kernels.hpp"
#include "codegen/kernel_writer.hpp"
#include "codegen/user_text.hpp"
#include "patterns/stencil/fixed_cases.hpp"

namespace scfree::detail {
namespace {

template <class Value>
std::string define(std::string_view name, const Value& value) {
  return fmt::format("#define SCFREE_{} {}\n", name, value);
}

std::string define_fields(std::string_view name, const Stencil& stencil, bool Field::*wanted) {
  std::string actions;
  for (const Field& field : stencil.fields()) {
    if (wanted != nullptr && !(field.*wanted)) continue;
    actions += fmt::format(" action({}, field_{})",
                           stencil.parameters().all()[field.position].type.name, field.position);
  }
  return define(fmt::format("EACH_{}(action)", name), actions);
}

std::string constants(const Stencil& stencil, const DevicePlan& plan, const Capabilities& device) {
  const auto is = [&](Boundary boundary) { return stencil.boundary() == boundary ? 1 : 0; };
  const std::array<std::pair<std::string_view, Index>, 20> numbers{{
      {"SKELETON", static_cast<int>(plan.skeleton)},
      {"DIMENSIONS", stencil.shape().dimensions},
      {"RADIUS", stencil.radius()},
      {"REACH_Z", stencil.reach().z},
      {"REACH_Y", stencil.reach().y},
      {"REACH_X", stencil.reach().x},
      {"LOWEST_PADDED", stencil.sideways_planes().begin},
      {"HIGHEST_PADDED", stencil.sideways_planes().end - 1},
      {"FIXED", is(Boundary::fixed)},
      {"CLAMP", is(Boundary::clamp)},
      {"PERIODIC", is(Boundary::periodic)},
      {"DEPTH", plan.depth},
      {"ITEMS_Y", plan.items.y},
      {"ITEMS_X", plan.items.x},
      {"PATCH_Y", plan.patch.y},
      {"PATCH_X", plan.patch.x},
      {"SEGMENT", plan.patch.z * plan.group_size()},
      {"ROUND", plan.round},
      {"ON_GPU", !device.is_cpu()},
      {"EMITS", stencil.has_reductions()},
  }};
  std::string text;
  for (const auto& [name, number] : numbers) text += define(name, number);
  return text + define_fields("FIELD", stencil, nullptr) +
         define_fields("UPDATED", stencil, &Field::updated) +
         define_fields("SIDEWAYS", stencil, &Field::sideways);
}

std::string function_text(const Stencil& stencil, const DevicePlan& plan,
                          const KernelWriter& writer) {
  std::string before;
  for (const Field& field : stencil.fields()) {
    before += fmt::format("#define scfree_member_{} field_{}\n",
                          stencil.parameters().all()[field.position].symbol(), field.position);
  }
  // Offsets that a loop counts must become constants, since registers cannot be indexed.
  if (plan.skeleton == Skeleton::stream) before += "#define for SCFREE_UNROLL for\n";
  const std::string_view context =
      "const ScfreeSweep scfree_sweep, const ScfreeSite scfree_site, ScfreeCells scfree_cells, "
      "const ScfreeView scfree_view, "
      "ScfreeCell* scfree_next";
  return before + writer.function(context, stencil.loop().real.name) + "#undef for\n";
}

void add_grids(const Stencil& stencil, KernelWriter& writer) {
  using Kind = KernelArgument::Kind;
  writer.add_argument("const ScfreeSweep sweep", {Kind::stage_value, 0, sizeof(KernelSweep)});
  for (const Field& field : stencil.fields()) {
    const auto add = [&](const char* qualifier, const char* side, std::size_t id) {
      const std::string_view type = stencil.parameters().all()[field.position].type.name;
      writer.add_argument(
          fmt::format("{}__global {}* {}_field_{}", qualifier, type, side, field.position),
          {Kind::array, id});
      writer.add_argument(fmt::format("long first_{}_field_{}", side, field.position),
                          {Kind::first_row, id});
    };
    add("const ", "from", field.position);
    if (field.updated) add("", "to", id_of_next(stencil, field));
  }
}

std::string skeleton_text(Skeleton skeleton) {
  using namespace cl_kernels;
  if (skeleton == Skeleton::stream)
    return fmt::format("{}{}{}", stencil_thread_tile, stencil_halo, stencil_stream);
  return std::string(skeleton == Skeleton::line ? stencil_line : stencil_direct);
}

}  // namespace

KernelPlan plan_stencil_kernel(const Stencil& stencil, const DevicePlan& plan,
                               const Capabilities& device, bool fixes_integers) {
  const std::vector<Parameter>& parameters = stencil.parameters().all();
  KernelWriter writer(*stencil.loop().source, parameters, device, plan.local_bytes);
  for (std::size_t i = 0; i < parameters.size(); ++i)
    writer.add(i, fixes_integers ? parameters[i].integer_text() : std::nullopt);
  writer.shape().dimensions = stencil.shape().dimensions;
  if (stencil.is_partly_probed()) writer.shape().radius_to_check = stencil.radius();
  for (const Field& field : stencil.fields()) {
    writer.limit(field.position, Check::offset, std::to_string(stencil.radius()));
    writer.limit(field.position, Check::axis, std::to_string(stencil.shape().dimensions));
  }

  add_grids(stencil, writer);
  KernelPlan kernel = writer.finish({
      .real = stencil.loop().real.name,
      .group_size = plan.group_size(),
      .library = constants(stencil, plan, device)
                     .append(cl_kernels::stencil)
                     .append(cl_kernels::stencil_view),
      .function = function_text(stencil, plan, writer),
      .skeleton = (define("DECLARED", writer.declared()) + define("NAMES", writer.names()))
                      .append(skeleton_text(plan.skeleton))
                      .append(cl_kernels::stencil_kernel),
  });
  kernel.fixed_case = &fixed_case_of(plan, stencil.shape().dimensions);
  // The compiler's own barrier is quicker than that of primitives.cl, and safe in a kernel that has
  // no loop for some items to leave early.
  const auto needs_loop = [](const Parameter& parameter) {
    return parameter.role == Role::table || parameter.is_exact() ||
           (parameter.operation != nullptr && parameter.rows > 1);
  };
  if (plan.skeleton == Skeleton::stream && device.nvidia &&
      std::ranges::none_of(parameters, needs_loop))
    kernel.source.text.insert(0, "#undef barrier\n");
  return kernel;
}

}  // namespace scfree::detail
