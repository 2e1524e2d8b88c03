#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include <scfree/detail/export.hpp>
#include <scfree/detail/row_reader.hpp>
#include <scfree/range.hpp>
#include <scfree/runtime.hpp>

namespace scfree::detail {

class ArrayState;

/// `Array` without its value type.
class SCFREE_API UntypedArray {
 public:
  /// Allocates zeroed memory.
  UntypedArray(Runtime& runtime, Index rows, Index columns, std::size_t value_bytes);
  /// Views the caller's `values`, which number `value_count`.
  UntypedArray(Runtime& runtime, const void* values, Index value_count, Index columns,
               std::size_t value_bytes);
  /// Spreads over the ranks what `reader` gives, or without one zeros.
  UntypedArray(Runtime& runtime, Index rows, Index columns, std::size_t value_bytes,
               RowReader reader);
  UntypedArray(UntypedArray&&) noexcept = default;
  UntypedArray& operator=(UntypedArray&&) noexcept = default;
  ~UntypedArray() = default;

  /// Throws `InputError` unless the values make whole rows.
  static Index rows_in(Index value_count, Index columns);

  Index rows() const { return rows_; }
  Index columns() const { return columns_; }
  const void* read(Range rows) const;
  void* write(Range rows);
  /// Copies `rows` to the memory that `allocate` returns.
  void gather(Range rows, const std::function<void*()>& allocate) const;

  /// Throws `InputError` if the array was moved from.
  ArrayState& state() const;

 private:
  std::shared_ptr<ArrayState> state_;
  Index rows_ = 0;
  Index columns_ = 0;
};

}  // namespace scfree::detail
