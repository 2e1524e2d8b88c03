#pragma once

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

}  // namespace scfree::detail
