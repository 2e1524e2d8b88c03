// The host's values as the operands and results of loops.
#pragma once

#include <climits>
#include <optional>

#include <scfree/detail/mex/value.hpp>
#include <scfree/detail/translated.hpp>

namespace scfree::mex {

using translated::Distribution;
using translated::Loop;
using translated::Memory;

/// The loops do not cover this input, and the function must start again without them.
struct NeedsSerial {
  std::string reason;  ///< Empty if the input is too small for loops to matter.
};

inline void assume(bool holds, int line, const char* reason) {
  if (!holds) throw NeedsSerial{"at line " + std::to_string(line) + " " + reason};
}

inline void require_at_least(Index size, Index least) {
  if (size < least) throw NeedsSerial{};
}

/// `value` as a dense array, if it is real and has `shape`.
inline Value expected(const Value& value, const Shape& shape) {
  if (!is_real(value)) throw NeedsSerial{"a value that a loop reads is not real"};
  if (!has_shape(value, shape))
    throw NeedsSerial{"a value that a loop reads has another shape than its size usually gives it"};
  return is_plain(value) ? value : call("full", {value});
}

inline double number(const Value& value) { return mxGetScalar(expected(value, {1, 1, 1}).get()); }

inline int whole(const Value& value) {
  const double count = number(value);
  if (is_logical(value) || count != std::round(count) || std::abs(count) > INT_MAX / 2)
    throw NeedsSerial{"a size, a bound or a subscript is no whole number"};
  return static_cast<int>(count);
}

inline int extent(const Value& value, int axis) { return whole(Value(long_extent(value, axis))); }

/// Makes `value` dense, which must outlast the loop.
template <class T>
Memory table(Value& value, Index rows, Index columns, Index pages) {
  value = expected(value, {rows, columns, pages});
  const std::span<const T> values = value.values<T>();
  return {"a matrix", values.data(), values.size()};
}

inline Value totals(double start, const Shape& shape) {
  if (std::ranges::min(shape) < 0) throw NeedsSerial{"a size is negative"};
  Value all = zeros(shape);
  std::fill_n(mxGetPr(all.get()), count_of(all), start);
  return all;
}

inline Value totals_from(const Value& start, const Shape& shape) {
  const Value dense = expected(start, shape);
  Value all = zeros(shape);
  std::ranges::copy(dense.values<double>(), mxGetPr(all.get()));
  return all;
}

inline Memory memory(const Value& totals) {
  return {"a total", mxGetPr(totals.get()), count_of(totals)};
}

/// The totals of the iteration `index`, of those that a loop has found for all.
inline Value page(const Value& totals, Index rows, Index columns, const Value& index) {
  Value one = zeros({rows, columns, 1});
  std::ranges::copy(
      totals.values<double>().subspan((whole(index) - 1) * rows * columns, rows * columns),
      mxGetPr(one.get()));
  return one;
}

/// Keeps `value` as the column `place` of `all`, which is made anew for the first.
inline void stack(Value& all, Index place, Index count, const Value& value, const Shape& shape) {
  const Value dense = expected(value, shape);
  if (place == 0) all = zeros({count_of(dense), count, 1});
  std::ranges::copy(dense.values<double>(), mxGetPr(all.get()) + place * count_of(dense));
}

/// The symmetric matrix that has the upper triangle of `totals`.
inline Value mirrored(const Value& totals) {
  return call("plus",
              {call("triu", {totals}), call("transpose", {call("triu", {totals, Value(1)})})});
}

/// The 2-norm, from three sums of squares: of values as they are, of small ones times `scale`, and
/// of large ones over it.
inline Value norm_from(const Value& totals, double scale) {
  const std::span<const double> sums = totals.values<double>();
  const double scaled = std::hypot(std::sqrt(sums[1]) / scale, std::sqrt(sums[2]) * scale);
  return Value(std::isnan(sums[0]) ? sums[0] : std::hypot(std::sqrt(sums[0]), scaled));
}

/// Whether any of the values, or of the arrays of rows, is of class single.
template <class... Each>
bool is_single(const Each&... each) {
  const auto of = []<class One>(const One& one) {
    if constexpr (std::is_same_v<One, Value>)
      return one.is_defined() && mxIsSingle(one.get());
    else if constexpr (std::is_same_v<One, float>)
      return true;
    else
      return one.is_single;
  };
  return (of(each) || ...);
}

inline Value as_class(const Value& value, bool single, bool logical) {
  if (logical) return call("logical", {value});
  return single == is_single(value) ? value : call(single ? "single" : "double", {value});
}

/// An array with a row for each of this rank's places along the split dimension. It stays on
/// devices between loops.
template <class T>
class RowsOf {
 public:
  RowsOf() = default;
  /// The `part` of `value` along its `axis`.
  RowsOf(const Value& value, int axis, Index rows, Index columns, Range part)
      : is_single(mex::is_single(value)) {
    if (mxIsSparse(value.get()))
      throw NeedsSerial{"a sparse matrix is used otherwise than in products"};
    source_ = expected(value, {rows, columns, 1});
    const std::span<const T> values = source_.values<T>();
    const Index width = axis == 1 ? rows : columns;
    if ((axis == 1 || width == 1) && !part.empty()) {
      const std::span own = values.subspan(part.begin * width, part.size() * width);
      array_ = std::make_shared<Array<T>>(Array<T>::resident_view(
          translated::runtime(), {const_cast<T*>(own.data()), own.size()}, width));
      return;
    }
    array_ = std::make_shared<Array<T>>(translated::runtime(), part.size(), width);
    const std::span<T> own = array_->write();
    for_each_place(part.size(), width, rows, [&](Index by_rows, Index by_columns) {
      own[by_rows] = values[part.begin + by_columns];
    });
    source_ = Value();
  }

  /// Makes it ready for a loop to write.
  void renew(Index rows, Index width) {
    if (width < 1) throw NeedsSerial{"an array with the split dimension is empty"};
    if (array_.use_count() != 1 || array_->columns() != width)
      array_ = std::make_shared<Array<T>>(translated::runtime(), rows, width);
  }

  /// For a loop that writes it next.
  std::span<T> write() { return array_->write(); }
  Memory memory() const { return {"an array", *array_}; }

  RowsOf of_class(bool single) const {
    RowsOf same = *this;
    same.is_single = single;
    return same;
  }

  /// On the host, with the split dimension as `axis`.
  Value gather(int axis) const {
    const Index rows = array_->rows();
    const Index width = array_->columns();
    Value whole_array = zeros(axis == 0 ? Shape{rows, width, 1} : Shape{width, rows, 1},
                              std::is_same_v<T, float> ? mxSINGLE_CLASS : mxDOUBLE_CLASS);
    T* const values = static_cast<T*>(mxGetData(whole_array.get()));
    const std::span<const T> own = array_->read();
    for_each_place(rows, width, rows, [&](Index by_rows, Index by_columns) {
      values[axis == 0 ? by_columns : by_rows] = own[by_rows];
    });
    return whole_array;
  }

  bool is_single = false;

 private:
  /// In blocks that stay in the cache. The host's columns are `pitch` apart.
  template <class Visit>
  static void for_each_place(Index rows, Index columns, Index pitch, const Visit& visit) {
    constexpr Index block = 64;
    for (Index first = 0; first < rows; first += block) {
      for (Index column = 0; column < columns; ++column) {
        for (Index row = first; row < std::min(first + block, rows); ++row)
          visit(row * columns + column, column * pitch + row);
      }
    }
  }

  Value source_;  // If `array_` is a view of it.
  std::shared_ptr<Array<T>> array_;
};

/// The same of a sparse matrix: each row has the entries from one of its `bounds` to the other.
template <class T>
struct SparseRowsOf {
  SparseRowsOf() = default;
  SparseRowsOf(const Value& value, int axis, Range part) {
    const Value doubles = call("double", {axis == 0 ? call("transpose", {value}) : value});
    const mwIndex* starts = mxGetJc(doubles.get()) + part.begin;
    const auto entries = static_cast<Index>(starts[part.size()] - starts[0]);
    if (entries > INT_MAX) throw InputError("a sparse matrix has more than 2^31 - 1 entries");
    bounds.renew(part.size(), 2);
    const std::span<int> ends = bounds.write();
    for (Index i = 0; i < 2 * part.size(); ++i)
      ends[i] = static_cast<int>(starts[(i + 1) / 2] - starts[0]);
    places.renew(std::max<Index>(entries, 1), 1);
    values.renew(std::max<Index>(entries, 1), 1);
    std::copy_n(mxGetIr(doubles.get()) + starts[0], entries, places.write().begin());
    std::copy_n(mxGetPr(doubles.get()) + starts[0], entries, values.write().begin());
  }

  RowsOf<int> bounds;
  RowsOf<int> places;
  RowsOf<T> values;
};

/// The place of the loop that is running or has failed, for the message; else null.
inline const char* current_loop = nullptr;

/// Like `translated::run`, but a failure is thrown.
template <class Body>
bool run(const char* place, Index count, Distribution distribution, const Body& body) {
  current_loop = place;
  translated::execute(place, count, distribution, std::cref(body));
  current_loop = nullptr;
  return true;
}

}  // namespace scfree::mex
