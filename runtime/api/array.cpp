#include <fmt/core.h>

#include <limits>
#include <utility>

#include <scfree/detail/untyped_array.hpp>

#include "data/array_state.hpp"
#include "engine/context.hpp"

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

void check_rows(Range rows, Index count) {
  if (rows.begin < 0 || rows.end < rows.begin || rows.end > count) {
    throw InputError(fmt::format("rows {} to {} are not within an array of {} rows", rows.begin,
                                 rows.end, count));
  }
}

std::shared_ptr<ArrayState> make_array(Runtime& runtime, std::unique_ptr<ArrayData> data,
                                       Index rows, Index columns, ArrayState::Form form) {
  const std::shared_ptr<Context>& context = RuntimeAccess::context(runtime);
  return make_handle(context, context->recovery.arrays,
                     std::make_shared<ArrayState>(*context, std::move(data), rows, columns, form));
}

/// This rank's part of a spread array of `count` rows: in memory if that fits, and else in a store.
std::unique_ptr<ArrayData> make_own_part(Context& context, Index count, Index row_bytes,
                                         RowReader reader) {
  const Range rows = context.rows.own_part(count);
  const Index bytes = rows.size() * row_bytes;
  HostBudget::Reservation reservation;
  std::unique_ptr<ArrayData> part;
  use_arrays(context, [&] {
    if (!reservation) reservation = context.host_budget.try_take(bytes);
    if (reservation)
      part = std::make_unique<ArrayData>(rows, row_bytes, context.devices.sharer(), reservation);
  });
  if (!reservation && !reader)
    return std::make_unique<ArrayData>(rows, row_bytes, make_file_store(bytes));
  if (!reservation) {
    context.profiler.note("the data does not fit memory, so each pass reads it");
    return std::make_unique<ArrayData>(rows, row_bytes,
                                       make_reader_store(std::move(reader), rows.begin, row_bytes));
  }
  if (reader && bytes > 0) {
    const double start = now();
    load_rows(reader, part->host(), context.settings.cores);
    context.profiler.trace.add_step("read", start, rows.size());
  }
  return part;
}

void check_reach(const ArrayState& array, Range rows) {
  if (array.is_spread())
    throw InputError("a spread array has no span to read or write; gather its rows");
  check_rows(rows, array.rows());
}

}  // namespace

HostAccess::HostAccess(ArrayState& array, Range rows, bool writes)
    : array_(&array), rows_(rows), writes_(writes), loops_(&array.loops_against(writes)) {
  check_reach(array, rows);
  values_ = array.data().host().row(rows.begin);
  begin();
}

void HostAccess::begin() const {
  RecoveryLog& log = array_->context().recovery.arrays;
  use_arrays(array_->context(), [&] {
    if (writes_ && log.involves(*array_)) log.take_checkpoint();
    array_->data().fetch(rows_);
    if (!writes_) return;
    array_->data().invalidate(rows_);
    array_->mark_changed();
  });
  std::atomic_ref(loops_seen_).store(*loops_, std::memory_order_release);
}

UntypedArray::UntypedArray(Runtime& runtime, Index rows, Index columns, std::size_t value_bytes)
    : rows_(rows), columns_(columns) {
  Context& context = *RuntimeAccess::context(runtime);
  const Index row_bytes = checked_row_bytes(rows, columns, value_bytes);
  std::unique_ptr<ArrayData> data;
  use_arrays(context, [&] {
    data = std::make_unique<ArrayData>(Range{0, rows}, row_bytes, context.devices.sharer());
  });
  state_ = make_array(runtime, std::move(data), rows, columns, ArrayState::Form::whole);
}

Index UntypedArray::rows_in(Index value_count, Index columns) {
  if (columns <= 0 || value_count % columns != 0) {
    throw InputError(
        fmt::format("{} values do not divide into rows of {} columns", value_count, columns));
  }
  return value_count / columns;
}

UntypedArray::UntypedArray(Runtime& runtime, const void* values, Index value_count, Index columns,
                           std::size_t value_bytes, bool is_resident)
    : rows_(rows_in(value_count, columns)), columns_(columns) {
  // Only a view of writable values can be an output; `Array` and the bindings see to that.
  const HostRows view{static_cast<std::byte*>(const_cast<void*>(values)),
                      {0, rows_},
                      checked_row_bytes(rows_, columns, value_bytes)};
  state_ = make_array(runtime, std::make_unique<ArrayData>(view), rows_, columns,
                      is_resident ? ArrayState::Form::whole : ArrayState::Form::unguarded_view);
}

UntypedArray::UntypedArray(Runtime& runtime, Index rows, Index columns, std::size_t value_bytes,
                           RowReader reader)
    : rows_(rows), columns_(columns) {
  Context& context = *RuntimeAccess::context(runtime);
  const auto form = reader ? ArrayState::Form::spread_with_reader : ArrayState::Form::spread;
  const auto make = [&] {
    const Index row_bytes = checked_row_bytes(rows, columns, value_bytes);
    state_ = make_array(runtime, make_own_part(context, rows, row_bytes, std::move(reader)), rows,
                        columns, form);
  };
  context.ranks.together(make, Hash(rows, columns));
  context.rows.add_array(std::static_pointer_cast<ArrayState>(state_->shared_from_this()));
}

ArrayState& UntypedArray::state() const {
  if (!state_) throw InputError("this array was moved from");
  return *state_;
}

void UntypedArray::gather(Range rows, const std::function<void*()>& allocate) const {
  Context& context = state().context();
  ArrayData& data = state().data();
  const Index row_bytes = data.host().row_bytes;
  std::span<std::byte> bytes;
  const auto copy_own_rows = [&] {
    check_rows(rows, rows_);
    bytes = std::span(static_cast<std::byte*>(allocate()), rows.size() * row_bytes);
    const Range own = intersect(rows, data.all_rows());
    if (own.empty()) return;
    use_arrays(context, [&] {
      data.copy_out(own,
                    bytes.subspan((own.begin - rows.begin) * row_bytes, own.size() * row_bytes));
    });
  };
  Ranks& ranks = context.ranks;
  if (!state().is_spread() || ranks.size() == 1) return copy_own_rows();

  const double start = now();
  ranks.together(copy_own_rows, Hash(state().serial(), rows.begin, rows.end));
  ranks.exchange_rows([&](int rank) { return context.rows.part(rows_, rank); }, rows, bytes);
  context.profiler.trace.add_message("gather rows", start, std::ssize(bytes));
}

}  // namespace scfree::detail
