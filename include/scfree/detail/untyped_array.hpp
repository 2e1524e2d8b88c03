#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include <scfree/detail/export.hpp>
#include <scfree/detail/row_reader.hpp>
#include <scfree/range.hpp>
#include <scfree/runtime.hpp>

namespace scfree::detail {

class ArrayState;

/// The host's access to some rows of an array, which each loop on that array ends.
class SCFREE_API HostAccess {
 public:
  /// To no array.
  HostAccess() = default;
  /// Begins it. Throws `InputError` for rows that the host cannot have.
  HostAccess(ArrayState& array, Range rows, bool writes);

  /// Where the rows are.
  void* values() const { return values_; }
  /// Begins it again if it has ended. Several threads may call this at once.
  void renew() const {
    if (loops_ != nullptr &&
        *loops_ != std::atomic_ref(loops_seen_).load(std::memory_order_acquire)) [[unlikely]]
      begin();
  }

 private:
  void begin() const;

  ArrayState* array_ = nullptr;
  Range rows_;
  bool writes_ = false;
  void* values_ = nullptr;
  const std::uint64_t* loops_ = nullptr;  // That the array has been in.
  mutable std::uint64_t loops_seen_ = 0;
};

/// `Array` without its value type.
class SCFREE_API UntypedArray {
 public:
  /// Allocates zeroed memory.
  UntypedArray(Runtime& runtime, Index rows, Index columns, std::size_t value_bytes);
  /// Views the caller's `values`, which number `value_count`. Unless it `is_resident`, they may
  /// change at any time between loops.
  UntypedArray(Runtime& runtime, const void* values, Index value_count, Index columns,
               std::size_t value_bytes, bool is_resident);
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
