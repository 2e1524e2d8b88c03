#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <scfree/detail/loop.hpp>

#include "memory/array_data.hpp"

namespace scfree::detail {

/// A parameter of a loop's function, with the argument given for it.
struct Parameter {
  std::string_view name;
  Role role = Role::value;
  DeviceType type;
  Index rows = 1;  ///< A reduction's are its keys.
  Index columns = 1;
  void* values = nullptr;  ///< On the host; an array's first row of this rank.
  ArrayData* array = nullptr;
  bool spread = false;
  const Operation* operation = nullptr;
  double accesses = 1;       ///< By an element.
  bool is_constant = false;  ///< Declared as `Constant<int>`.
  bool keeps_name = false;   ///< On a device, as a block function's parameters do.

  /// Throws `InputError` for a plain value that its type cannot hold.
  static Parameter of(const Source& source, std::string_view name, const Argument& argument);

  /// Its name on a device.
  std::string symbol() const;
  bool is_field() const { return role == Role::field || role == Role::constant_field; }
  bool is_exact() const {
    return operation != nullptr && operation->kind == OperationKind::exact_sum;
  }
  /// If it is a plain integer, its value as OpenCL C.
  std::optional<std::string> integer_text() const;
  Index bytes() const {
    return rows * columns *
           static_cast<Index>(operation != nullptr ? operation->total.bytes : type.bytes);
  }
};

/// The structs and operations that a kernel names on behalf of `parameters`.
std::vector<std::string_view> type_names(std::span<const Parameter> parameters);

/// A loop's arguments, checked against its function. Memory of the caller's becomes an array that
/// lasts as long as this list.
class ParameterList {
 public:
  /// Throws `InputError`, naming the parameter.
  ParameterList(const Machine& machine, const Source& source, std::span<const Argument> arguments,
                Index count, std::span<const double> accesses = {});
  ParameterList(const ParameterList&) = delete;
  ParameterList& operator=(const ParameterList&) = delete;
  ~ParameterList();

  const std::vector<Parameter>& all() const { return parameters_; }
  /// The argument at `position` as a CPU slot sees it, but for a reduction's totals.
  Operand operand(std::size_t position) const;
  [[noreturn]] void refuse(const Parameter& parameter, const std::string& problem) const;

 private:
  void bind_array(Parameter& parameter, const Argument& argument, const Machine& machine);
  void make_exact(Parameter& parameter) const;
  void check_overlaps() const;

  const Source* source_;
  Index count_;
  std::span<const Argument> arguments_;
  std::vector<Parameter> parameters_;
  std::deque<ArrayData> views_;
};

}  // namespace scfree::detail
