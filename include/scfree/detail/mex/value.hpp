// The host's arrays, and its operators and functions on them. Only the MEX functions that MATLAB
// and Octave share are used.
#pragma once

#include <mex.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <scfree/error.hpp>
#include <scfree/range.hpp>

namespace scfree::mex {

/// Copies stand for the same array, which does not change while there are several.
class Value {
 public:
  /// Of a variable that is not yet assigned.
  Value() = default;
  template <class T>
  requires std::is_arithmetic_v<T>
  explicit Value(T number) : Value(made(mxCreateDoubleScalar(static_cast<double>(number)))) {}

  /// Takes over an array that this code has created.
  static Value made(mxArray* array) { return {array, &mxDestroyArray, true}; }
  /// Takes over one from the host, whose values others may share.
  static Value returned(mxArray* array) { return {array, &mxDestroyArray, false}; }
  static Value borrowed(const mxArray* array) {
    return {const_cast<mxArray*>(array), [](mxArray*) {}, false};
  }

  bool is_defined() const { return held_ != nullptr; }
  mxArray* get() const {
    if (!held_) throw InputError("a variable is used before it has a value");
    return held_->array.get();
  }
  /// Whether its values may be changed in place.
  bool is_own() const { return held_ && held_->is_made && held_.use_count() == 1; }
  /// For the host to keep.
  mxArray* release() { return is_own() ? held_->array.release() : mxDuplicateArray(get()); }

  /// Its values by columns, which last as long as it. It must be `is_plain`.
  template <class T>
  std::span<const T> values() const {
    const std::size_t count = mxGetNumberOfElements(get());
    const void* data = mxGetData(get());
    if (std::is_same_v<T, double> ? mxIsDouble(get()) : mxIsSingle(get()))
      return {static_cast<const T*>(data), count};
    auto& copy = std::get<std::vector<T>>(held_->converted);
    if (mxIsDouble(get()))
      copy.assign(static_cast<const double*>(data), static_cast<const double*>(data) + count);
    if (mxIsSingle(get()))
      copy.assign(static_cast<const float*>(data), static_cast<const float*>(data) + count);
    if (mxIsLogical(get()))
      copy.assign(static_cast<const mxLogical*>(data), static_cast<const mxLogical*>(data) + count);
    return copy;
  }

 private:
  struct Held {
    std::unique_ptr<mxArray, void (*)(mxArray*)> array;
    bool is_made = false;
    std::tuple<std::vector<double>, std::vector<float>> converted{};
  };

  Value(mxArray* array, void (*destroy)(mxArray*), bool is_made)
      : held_(array == nullptr ? nullptr
                               : std::make_shared<Held>(Held{{array, destroy}, is_made})) {}

  std::shared_ptr<Held> held_;
};

using Values = std::vector<Value>;
/// Rows, columns and pages.
using Shape = std::array<Index, 3>;

inline Value truth(bool holds) { return Value::made(mxCreateLogicalScalar(holds)); }
inline Value text(const char* characters) { return Value::made(mxCreateString(characters)); }
inline Value empty() { return Value::made(mxCreateDoubleMatrix(0, 0, mxREAL)); }

inline Value zeros(const Shape& shape, mxClassID type = mxDOUBLE_CLASS) {
  const std::array sides{static_cast<mwSize>(shape[0]), static_cast<mwSize>(shape[1]),
                         static_cast<mwSize>(shape[2])};
  return Value::made(mxCreateNumericArray(shape[2] == 1 ? 2 : 3, sides.data(), type, mxREAL));
}

inline Index long_extent(const Value& value, int axis) {
  return axis < static_cast<int>(mxGetNumberOfDimensions(value.get()))
             ? static_cast<Index>(mxGetDimensions(value.get())[axis])
             : 1;
}
inline Index count_of(const Value& value) {
  return static_cast<Index>(mxGetNumberOfElements(value.get()));
}
inline bool is_logical(const Value& value) { return mxIsLogical(value.get()); }

/// Whether it is real, and double, single or logical.
inline bool is_real(const Value& value) {
  const mxArray* array = value.get();
  return (mxIsDouble(array) || mxIsSingle(array) || mxIsLogical(array)) && !mxIsComplex(array);
}
/// And dense.
inline bool is_plain(const Value& value) { return is_real(value) && !mxIsSparse(value.get()); }

inline bool has_shape(const Value& value, const Shape& shape) {
  return Shape{long_extent(value, 0), long_extent(value, 1), long_extent(value, 2)} == shape &&
         mxGetNumberOfDimensions(value.get()) <= 3;
}

/// Calls a function of the host. Its errors are the host's own.
inline Values results_of(const char* function, const Values& arguments, int count) {
  std::vector<mxArray*> inputs;
  inputs.reserve(arguments.size());
  for (const Value& argument : arguments) inputs.push_back(argument.get());
  std::vector<mxArray*> outputs(count);
  if (mexCallMATLAB(count, outputs.data(), static_cast<int>(inputs.size()), inputs.data(),
                    function) != 0)
    throw Error(std::string(function) + " failed");
  Values results;
  results.reserve(outputs.size());
  for (mxArray* output : outputs) results.push_back(Value::returned(output));
  return results;
}

inline Value call(const char* function, const Values& arguments) {
  return results_of(function, arguments, 1).front();
}

inline void call(const char* function, const Values& arguments,
                 std::initializer_list<Value*> targets) {
  const Values results = results_of(function, arguments, static_cast<int>(targets.size()));
  for (std::size_t i = 0; i < results.size(); ++i) *std::data(targets)[i] = results[i];
}

/// `values[place]`, which has no value if there are fewer.
inline Value given(const Values& values, std::size_t place) {
  return place < values.size() ? values[place] : Value();
}

inline Value defined(const Value& variable, const char* name) {
  if (!variable.is_defined())
    throw InputError("'" + std::string(name) + "' is used before it has a value");
  return variable;
}

/// As a condition.
inline bool is_true(const Value& value) {
  if (!is_logical(value) || !is_plain(value))
    return is_true(call("full", {call("logical", {value})}));
  const std::span flags(mxGetLogicals(value.get()), count_of(value));
  return !flags.empty() && std::ranges::count(flags, false) == 0;
}

}  // namespace scfree::mex
