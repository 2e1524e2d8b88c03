#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "patterns/function/layout.hpp"
#include "patterns/job.hpp"

namespace scfree::detail {

/// Why a device cannot run any kernel around `source`, if it cannot. `whole_text` says whether the
/// function's text is compiled whatever the device has.
std::optional<std::string> obstacle_for(const Source& source, std::span<const Parameter> parameters,
                                        const Accelerator& accelerator, bool whole_text);

/// Collects, parameter by parameter, the text that joins a user's function to a pattern's skeleton:
///
///     SCFREE_KERNEL_PARAMETERS     the arrays, the workspace and the values, each after a comma
///     SCFREE_DECLARE               declares local memory and reduction objects
///     SCFREE_OPEN                  fills local memory, and opens each reduction object
///     SCFREE_FLUSH, SCFREE_CLOSE   those steps of each reduction object
class KernelWriter {
 public:
  /// What a pattern gives. The user's declarations come between `library` and `function`.
  struct Parts {
    std::string_view real;
    int group_size = 1;
    int registers = 0;  ///< As in `BlockFunction`.
    std::string library{};
    std::string function;
    std::string skeleton;
  };

  /// The pattern itself takes `scratch_bytes` of local memory.
  KernelWriter(const Source& source, std::span<const Parameter> parameters,
               const Capabilities& device, Index scratch_bytes);

  Place place_of(std::size_t position) const { return places_[position]; }

  /// Adds a table, a reduction or a plain value. The function gets `constant`, if there is one, in
  /// place of that value.
  void add(std::size_t position, const std::optional<std::string>& constant = {});
  /// Gives the kernel `scfree_array_NAME` and `scfree_first_row_NAME`.
  void add_array(const Parameter& parameter);
  /// Gives the user's function a parameter of `type`.
  void pass(const std::string& type, const Parameter& parameter, const std::string& argument);
  /// Text for before the user's function.
  void define(const std::string& lines) { definitions_ += lines; }
  void declare(const std::string& statement) { declare_ += statement; }

  /// The user's function's parameters, their names, and what the skeleton passes: each after a
  /// comma.
  const std::string& declared() const { return declared_; }
  const std::string& names() const { return names_; }
  const std::string& passed() const { return passed_; }
  /// The parameters and their names for a function in between, where the user's names could clash.
  const std::string& relayed() const { return relayed_; }
  const std::string& relayed_names() const { return relayed_names_; }

  KernelPlan finish(const Parts& parts) const;

 private:
  void add_table(const Parameter& parameter, Place place);
  void add_reduction(std::size_t position);
  void add_value(const Parameter& parameter, const std::optional<std::string>& constant);

  const Source* source_;
  std::span<const Parameter> parameters_;
  const Capabilities* device_;
  std::vector<Place> places_;
  std::string definitions_;
  std::string kernel_arrays_;
  std::string kernel_values_;
  std::size_t array_count_ = 0;
  std::vector<std::size_t> value_bytes_;
  std::string declared_;
  std::string names_;
  std::string passed_;
  std::string relayed_;
  std::string relayed_names_;
  std::string declare_;
  std::string open_;
  std::string flush_;
  std::string close_;
};

/// Formats with `{name}` and `{type}` of the parameter, and `{more}`.
std::string fill(std::string_view pattern, const Parameter& parameter, std::string_view more = {});

}  // namespace scfree::detail
