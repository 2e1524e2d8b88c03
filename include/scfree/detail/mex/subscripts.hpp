// Subscripts of the host's arrays. Those of one element or one row take no call of the host, which
// would copy the whole array.
#pragma once

#include <optional>

#include <scfree/detail/mex/value.hpp>

namespace scfree::mex {

/// What `end` is in subscript `place` of `count`.
inline Value end_of(const Value& array, int place, int count) {
  Index extent = 1;
  const int last =
      place + 1 < count ? place + 1 : static_cast<int>(mxGetNumberOfDimensions(array.get()));
  for (int axis = place; axis < last; ++axis) extent *= long_extent(array, axis);
  return Value(extent);
}

namespace detail {

/// `count` doubles of an array, `stride` apart.
struct Run {
  Index first = 0;
  Index count = 1;
  Index stride = 1;
};

/// Nothing unless the subscripts are `(i)`, `(i, j)` or `(i, :)`, inside a matrix of doubles.
inline std::optional<Run> run_of(const Value& array, const Values& subscripts) {
  const auto is_doubles = [](const Value& value) {
    return value.is_defined() && is_plain(value) && mxIsDouble(value.get());
  };
  const auto place_in = [&](const Value& subscript, Index extent) -> Index {
    const double place =
        is_doubles(subscript) && count_of(subscript) == 1 ? mxGetScalar(subscript.get()) : 0;
    return place >= 1 && place <= static_cast<double>(extent) && place == std::round(place)
               ? static_cast<Index>(place) - 1
               : -1;
  };
  if (!is_doubles(array) || mxGetNumberOfDimensions(array.get()) != 2 || subscripts.empty() ||
      subscripts.size() > 2)
    return std::nullopt;
  const Index rows = long_extent(array, 0);
  const Index first = place_in(subscripts[0], subscripts.size() == 1 ? count_of(array) : rows);
  if (first < 0) return std::nullopt;
  if (subscripts.size() == 1) return Run{first};
  const mxArray* second = subscripts[1].get();
  if (mxIsChar(second) && mxGetNumberOfElements(second) == 1 && mxGetChars(second)[0] == ':')
    return Run{first, long_extent(array, 1), rows};
  const Index column = place_in(subscripts[1], long_extent(array, 1));
  return column < 0 ? std::nullopt : std::optional(Run{first + column * rows});
}

inline Value as_reference(const Values& subscripts) {
  std::array fields{"type", "subs"};
  mxArray* list = mxCreateCellMatrix(1, static_cast<mwSize>(subscripts.size()));
  for (std::size_t i = 0; i < subscripts.size(); ++i)
    mxSetCell(list, static_cast<mwIndex>(i), mxDuplicateArray(subscripts[i].get()));
  Value reference = Value::made(mxCreateStructMatrix(1, 1, 2, fields.data()));
  mxSetField(reference.get(), 0, "type", mxCreateString("()"));
  mxSetField(reference.get(), 0, "subs", list);
  return reference;
}

}  // namespace detail

inline Value index(const Value& array, const Values& subscripts) {
  const std::optional<detail::Run> run = detail::run_of(array, subscripts);
  if (!run) return call("subsref", {array, detail::as_reference(subscripts)});
  Value row = zeros({1, run->count, 1});
  const std::span<const double> values = array.values<double>();
  for (Index i = 0; i < run->count; ++i)
    mxGetPr(row.get())[i] = values[run->first + i * run->stride];
  return row;
}

inline void assign(Value& array, const Values& subscripts, const Value& value) {
  const std::optional<detail::Run> run = detail::run_of(array, subscripts);
  if (!run || !is_plain(value) || mxIsSingle(value.get()) ||
      !has_shape(value, {1, run->count, 1})) {
    array = call("subsasgn", {array.is_defined() ? array : index(value, {empty()}),
                              detail::as_reference(subscripts), value});
    return;
  }
  if (!array.is_own()) {
    Value copy = zeros({long_extent(array, 0), long_extent(array, 1), 1});
    std::ranges::copy(array.values<double>(), mxGetPr(copy.get()));
    array = std::move(copy);
  }
  const std::span<const double> values = value.values<double>();
  for (Index i = 0; i < run->count; ++i)
    mxGetPr(array.get())[run->first + i * run->stride] = values[i];
}

inline Value assigned(Value array, const Values& subscripts, const Value& value) {
  assign(array, subscripts, value);
  return array;
}

/// The iterations of a `for` over `range`,
inline Index column_count(const Value& range) {
  return count_of(range) == 0 ? 0 : count_of(range) / long_extent(range, 0);
}
/// and its variable in the one at `place`, from 0.
inline Value column(const Value& range, Index place) {
  return long_extent(range, 0) == 1 ? index(range, {Value(place + 1)})
                                    : index(range, {text(":"), Value(place + 1)});
}

}  // namespace scfree::mex
