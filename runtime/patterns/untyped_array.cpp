#include <fmt/core.h>

#include <limits>
#include <utility>

#include <scfree/detail/untyped_array.hpp>

#include "memory/array_data.hpp"
#include "patterns/machine.hpp"
#include "patterns/spread.hpp"

namespace scfree::detail {
namespace {

/// The bytes in a row, once the shape is known to be possible.
Index checked_row_bytes(Index rows, Index columns, std::size_t value_bytes) {
  const auto size = static_cast<Index>(value_bytes);
  const bool possible = rows >= 0 && columns >= 0 && columns <= std::numeric_limits<int>::max() &&
                        (columns == 0 || rows <= unlimited / (columns * size));
  if (!possible)
    throw InputError(fmt::format("an array cannot have {} rows of {} columns", rows, columns));
  return columns * size;
}

Index rows_in_view(Index value_count, Index columns) {
  if (columns <= 0 || value_count % columns != 0) {
    throw InputError(
        fmt::format("{} values do not divide into rows of {} columns", value_count, columns));
  }
  return value_count / columns;
}

void check_rows(Range rows, Index count) {
  if (rows.begin < 0 || rows.end < rows.begin || rows.end > count) {
    throw InputError(fmt::format("rows {} to {} are not within an array of {} rows", rows.begin,
                                 rows.end, count));
  }
}

}  // namespace

UntypedArray::UntypedArray(Runtime& runtime, Index rows, Index columns, std::size_t value_bytes)
    : machine_(RuntimeAccess::machine(runtime)),
      data_(std::make_unique<ArrayData>(
          Range{0, rows}, checked_row_bytes(rows, columns, value_bytes), machine_->sharer())),
      rows_(rows),
      columns_(columns) {}

UntypedArray::UntypedArray(Runtime& runtime, const void* values, Index value_count, Index columns,
                           std::size_t value_bytes)
    : machine_(RuntimeAccess::machine(runtime)),
      rows_(rows_in_view(value_count, columns)),
      columns_(columns) {
  // Only a view of writable values can be an output; `Array` and the bindings see to that.
  auto* bytes = static_cast<std::byte*>(const_cast<void*>(values));
  data_ = std::make_unique<ArrayData>(
      HostRows{bytes, {0, rows_}, checked_row_bytes(rows_, columns, value_bytes)});
}

UntypedArray::UntypedArray(Runtime& runtime, Index rows, Index columns, std::size_t value_bytes,
                           RowReader reader)
    : machine_(RuntimeAccess::machine(runtime)),
      rows_(rows),
      columns_(columns),
      is_spread_(true),
      has_reader_(reader != nullptr) {
  const auto make = [&] {
    data_ = make_own_part(*machine_, rows, checked_row_bytes(rows, columns, value_bytes),
                          std::move(reader));
  };
  machine_->ranks().together(make, purpose_of({rows, columns}));
}

UntypedArray::UntypedArray(UntypedArray&& other) noexcept = default;

UntypedArray& UntypedArray::operator=(UntypedArray&& other) noexcept {
  data_ = std::move(other.data_);  // The old data goes while its machine still stands.
  machine_ = std::move(other.machine_);
  rows_ = other.rows_;
  columns_ = other.columns_;
  is_spread_ = other.is_spread_;
  has_reader_ = other.has_reader_;
  return *this;
}

UntypedArray::~UntypedArray() = default;

ArrayData& UntypedArray::data() const {
  if (!data_) throw InputError("this array was moved from");
  return *data_;
}

const void* UntypedArray::read(Range rows) const {
  if (is_spread_) throw InputError("a spread array has no span to read or write; gather its rows");
  check_rows(rows, rows_);
  data().fetch(rows);
  return data().host().row(rows.begin);
}

void* UntypedArray::write(Range rows) {
  read(rows);
  data().invalidate(rows);
  return data().host().row(rows.begin);
}

void UntypedArray::gather(Range rows, const std::function<void*()>& allocate) const {
  const Index row_bytes = data().host().row_bytes;
  std::span<std::byte> bytes;
  const auto copy_own_rows = [&] {
    check_rows(rows, rows_);
    bytes = std::span(static_cast<std::byte*>(allocate()), rows.size() * row_bytes);
    const Range own = intersect(rows, data().all_rows());
    if (own.empty()) return;
    data().copy_out(own,
                    bytes.subspan((own.begin - rows.begin) * row_bytes, own.size() * row_bytes));
  };
  Ranks& ranks = machine_->ranks();
  if (!is_spread_ || ranks.size() == 1) return copy_own_rows();

  const double start = now();
  ranks.together(copy_own_rows, purpose_of({rows_, columns_, rows.begin, rows.end}));
  machine_->exchange_rows(rows_, rows, bytes);
  machine_->trace().add_message("gather rows", start, std::ssize(bytes));
}

}  // namespace scfree::detail
