#pragma once

#include <deque>
#include <span>
#include <vector>

#include "codegen/parameters.hpp"
#include "engine/context.hpp"

namespace scfree::detail {

/// A loop's arguments, checked against its function. Memory of the caller's becomes an array that
/// lasts as long as this list.
class ParameterList {
 public:
  /// Throws `InputError`, naming the parameter.
  ParameterList(const Context& context, const Source& source, std::span<const Argument> arguments,
                Index count, std::span<const double> accesses = {});
  ParameterList(const ParameterList&) = delete;
  ParameterList& operator=(const ParameterList&) = delete;
  ~ParameterList();

  const std::vector<Parameter>& all() const { return parameters_; }
  /// The argument at `position` as a CPU slot sees it, but for a reduction's totals.
  Operand operand(std::size_t position) const;
  [[noreturn]] void refuse(const Parameter& parameter, const std::string& problem) const;

 private:
  void bind_array(Parameter& parameter, const Argument& argument, const Context& context);
  void make_exact(Parameter& parameter) const;
  void check_overlaps() const;

  const Source* source_;
  Index count_;
  bool is_trial_;
  std::span<const Argument> arguments_;
  std::vector<Parameter> parameters_;
  std::deque<ArrayData> views_;
};

}  // namespace scfree::detail
