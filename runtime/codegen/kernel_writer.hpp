#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/kernel.hpp"
#include "codegen/layout.hpp"
#include "codegen/opencl_text.hpp"

namespace scfree::detail {

/// Collects, parameter by parameter, the text that joins a user's function to a pattern's skeleton:
///
///     SCFREE_KERNEL_PARAMETERS     the kernel's own parameters, each after a comma
///     SCFREE_DECLARE               declares local memory, reduction objects and `scfree_checks`
///     SCFREE_OPEN                  fills local memory, and opens each reduction object
///     SCFREE_FLUSH, SCFREE_CLOSE   those steps of each reduction object
///     SCFREE_PASSED                what the skeleton passes for the function's parameters
///     SCFREE_EACH_ROW(DO)          for each array of `add_row` that is in private memory, and
///     SCFREE_EACH_CLEARED(DO)      each other that must be cleared: see cl_kernels/common/rows.cl
class KernelWriter {
 public:
  /// What a pattern gives. The user's declarations come between `library` and `function`.
  struct Parts {
    std::string_view real;
    int group_size = 1;
    int registers = 0;  ///< As in `BlockFunction`.
    std::string library{};
    std::string function{};
    std::string skeleton;
  };

  /// The pattern itself takes `scratch_bytes` of local memory.
  KernelWriter(const Source& source, std::span<const Parameter> parameters,
               const Capabilities& device, Index scratch_bytes);

  /// Adds a table, a reduction or a plain value. The function gets `constant`, if there is one, in
  /// place of that value.
  void add(std::size_t position, const std::optional<std::string>& constant = {});
  /// Gives the kernel `scfree_array_NAME` and `scfree_first_row_NAME`.
  void add_array(std::size_t position);

  /// Gives the kernel a parameter, which the host sets from `argument`.
  void add_argument(std::string_view declaration, KernelArgument argument);
  /// Passes the row at `address`, in global memory. A short one passes through private memory,
  /// except to a block function.
  void add_row(std::size_t position, const std::string& address, const BlockShape* block);
  /// Says which subscripts an array takes.
  void shape_rows(std::size_t position, RowShape shape);
  /// Gives the user's function a parameter of `type`.
  void pass(const std::string& type, std::string_view symbol, const std::string& argument);
  /// Passes a table. The caller gives the function `scfree_rows_NAME`, which the kernel knows as
  /// `rows`.
  void pass_table(std::size_t position, std::string_view space, const std::string& address,
                  const std::string& rows);
  /// What an error is to give as the bound of a check.
  void limit(std::size_t position, Check check, const std::string& bound);
  /// Text for before the user's function.
  void define(const std::string& lines) { definitions_ += lines; }
  void declare(const std::string& statement) { declare_ += statement; }

  /// The user's function's parameters, their names, and what the skeleton passes: each after a
  /// comma.
  const std::string& declared() const { return declared_; }
  const std::string& names() const { return names_; }
  const std::string& passed() const { return passed_; }

  /// For a stencil to complete.
  FunctionShape& shape() { return shape_; }
  /// An element function or a stencil as `scfree_function`. That takes `context`, which are the
  /// pattern's own parameters, then a `ScfreeChecks*`, and then what is `passed`.
  std::string function(std::string_view context, std::string_view real) const;

  KernelPlan finish(const Parts& parts) const;

 private:
  std::string users_text(const std::string& function) const;
  void add_table(std::size_t position);
  void add_reduction(std::size_t position);
  void add_value(std::size_t position, const std::optional<std::string>& constant);

  const Source* source_;
  std::span<const Parameter> parameters_;
  const Capabilities* device_;
  std::vector<Place> places_;
  std::string definitions_;
  std::string kernel_parameters_ = ", __global ScfreeWorkspace* scfree_workspace";
  std::vector<KernelArgument> arguments_{{KernelArgument::Kind::workspace}};
  std::string declared_;
  std::string names_;
  std::string passed_;
  FunctionShape shape_;
  std::string private_rows_;
  std::string cleared_rows_;
  std::string limits_;
  std::string declare_ = "ScfreeChecks scfree_checks = {true}; ";
  std::string open_;
  std::string flush_;
  std::string close_;
};

/// Formats with the parameter's `{name}` on a device, its `{type}`, and `{more}`.
std::string fill(std::string_view pattern, const Parameter& parameter, std::string_view more = {});

}  // namespace scfree::detail
