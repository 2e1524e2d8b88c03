#pragma once

#include <deque>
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

  Index bytes() const {
    return rows * columns *
           static_cast<Index>(operation != nullptr ? operation->total.bytes : type.bytes);
  }
};

/// A loop's arguments, checked against its function. Memory of the caller's becomes an array that
/// lasts as long as this list.
class ParameterList {
 public:
  /// Throws `InputError`, naming the parameter.
  ParameterList(const Machine& machine, const ReductionLoop& loop);

  const std::vector<Parameter>& all() const { return parameters_; }

 private:
  void bind_array(Parameter& parameter, const Argument& argument, const Machine& machine);
  void check_overlaps() const;
  [[noreturn]] void refuse(const Parameter& parameter, const std::string& problem) const;

  const ReductionLoop* loop_;
  std::vector<Parameter> parameters_;
  std::deque<ArrayData> views_;
};

}  // namespace scfree::detail
