#pragma once

#include <cstddef>
#include <memory>

#include <scfree/export.hpp>
#include <scfree/range.hpp>
#include <scfree/runtime.hpp>

namespace scfree::detail {

class ArrayData;

/// `Array` without its value type.
class SCFREE_API UntypedArray {
 public:
  /// Allocates zeroed memory.
  UntypedArray(Runtime& runtime, Index rows, Index columns, std::size_t value_bytes);
  /// Views the caller's `values`, which number `value_count`.
  UntypedArray(Runtime& runtime, const void* values, Index value_count, Index columns,
               std::size_t value_bytes);
  UntypedArray(UntypedArray&& other) noexcept;
  UntypedArray& operator=(UntypedArray&& other) noexcept;
  ~UntypedArray();

  Index rows() const { return rows_; }
  Index columns() const { return columns_; }
  const void* read(Range rows) const;
  void* write(Range rows);

  /// Throws `InputError` if the array was moved from.
  ArrayData& data() const;
  const Machine* machine() const { return machine_.get(); }

 private:
  // The machine outlives the data, whose mirrors live on its devices.
  std::shared_ptr<Machine> machine_;
  std::unique_ptr<ArrayData> data_;
  Index rows_ = 0;
  Index columns_ = 0;
};

}  // namespace scfree::detail
