#pragma once

#include <algorithm>
#include <concepts>
#include <functional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <scfree/array_span.hpp>
#include <scfree/detail/untyped_array.hpp>
#include <scfree/range.hpp>
#include <scfree/runtime.hpp>

namespace scfree {

namespace detail {
struct ArrayAccess;
}

/// Rows of `T` values that loops read and write. Rows stay on whichever device used them last, and
/// move only when something else needs them. The host reaches them through `read` and `write`. In a
/// cluster every rank has all the rows, unless the array is spread.
template <class T>
class Array {
  static_assert(std::is_trivially_copyable_v<T>, "an array's values are copied as bytes");

 public:
  /// Allocates `rows` × `columns` zeros, on the fused path in memory that the device addresses.
  /// An array of no columns stands for an output that is not wanted.
  Array(Runtime& runtime, Index rows, Index columns = 1)
      : untyped_(runtime, rows, columns, sizeof(T)) {}

  /// A copy of `values`, as rows of `columns`.
  template <std::convertible_to<std::span<const T>> Values>
  Array(Runtime& runtime, const Values& values, Index columns = 1)
      : Array(runtime, detail::UntypedArray::rows_in(std::ssize(values), columns), columns) {
    std::ranges::copy(values, write().begin());
  }

  /// Uses the caller's memory, which must outlive the array. Each loop reads what is in it then,
  /// and writes its outputs through to it.
  static Array view(Runtime& runtime, std::span<T> values, Index columns = 1) {
    return Array({runtime, values.data(), std::ssize(values), columns, sizeof(T), false});
  }

  /// A view whose rows stay on devices from loop to loop. In return the caller promises to change
  /// that memory only through this array: by `write`, or as a loop's output.
  static Array resident_view(Runtime& runtime, std::span<T> values, Index columns = 1) {
    return Array({runtime, values.data(), std::ssize(values), columns, sizeof(T), true});
  }

  /// Fills `values` with `some_rows`. It is called from several threads at once.
  using Reader = std::function<void(Range some_rows, std::span<T> values)>;

  /// An array of any size. Each rank has only the rows that it runs, and keeps them in memory only
  /// if they fit `Options::host_memory`. Collective.
  ///
  /// With a `reader` it is an input: rows that fit are read at once, and others again in every
  /// loop, so the reader must last as long as the array. Without one it is zeros for a loop to
  /// write, in a temporary file if need be. It is never a `Table`, and the host reaches it only
  /// through `gather`.
  static Array spread(Runtime& runtime, Index rows, Index columns = 1, Reader reader = {}) {
    detail::RowReader untyped;
    if (reader) {
      untyped = [reader = std::move(reader), columns](Range some_rows, void* values) {
        reader(some_rows, std::span(static_cast<T*>(values), some_rows.size() * columns));
      };
    }
    return Array({runtime, rows, columns, sizeof(T), std::move(untyped)});
  }

  /// Of all ranks together.
  Index rows() const { return untyped_.rows(); }
  /// The values in a row.
  Index columns() const { return untyped_.columns(); }

  /// The current values, row by row.
  ArraySpan<const T> read() const { return read({0, rows()}); }
  /// The current values of some rows; only those are fetched from devices.
  ArraySpan<const T> read(Range some_rows) const {
    return {{untyped_.state(), some_rows, false}, value_count(some_rows)};
  }

  /// A copy of the current values, from whichever ranks have them. Collective.
  std::vector<std::remove_const_t<T>> gather() const { return gather({0, rows()}); }
  /// The same of some rows, which every rank asks for and gets.
  std::vector<std::remove_const_t<T>> gather(Range some_rows) const {
    std::vector<std::remove_const_t<T>> values;
    untyped_.gather(some_rows, [&] {
      values.resize(value_count(some_rows));
      return static_cast<void*>(values.data());
    });
    return values;
  }

  /// The current values, to change.
  ArraySpan<T> write() { return write({0, rows()}); }
  /// The current values of some rows, to change; only those are copied to devices again.
  ArraySpan<T> write(Range some_rows) {
    return {{untyped_.state(), some_rows, true}, value_count(some_rows)};
  }

 private:
  friend struct detail::ArrayAccess;

  explicit Array(detail::UntypedArray untyped) : untyped_(std::move(untyped)) {}

  std::size_t value_count(Range some_rows) const {
    return static_cast<std::size_t>(some_rows.size() * columns());
  }

  detail::UntypedArray untyped_;
};

}  // namespace scfree
