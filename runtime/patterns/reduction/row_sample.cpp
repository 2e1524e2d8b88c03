#include "patterns/reduction/row_sample.hpp"

#include <algorithm>

#include "data/array_state.hpp"

#include "patterns/reduction/reduce.hpp"

namespace scfree::detail {
namespace {

Index columns_of(const Argument& argument) {
  return argument.array != nullptr ? argument.array->columns() : 1;
}
Index row_bytes_of(const Argument& argument) {
  return columns_of(argument) * static_cast<Index>(argument.type.bytes);
}

/// Enough for several turns of a group, unless that would be much of the loop or of memory.
Index rows_to_sample(const ReductionLoop& call) {
  constexpr Index most_bytes = Index{8} << 20;
  Index row_bytes = 1;
  for (const Argument& argument : call.arguments)
    row_bytes += is_row(argument.role) ? row_bytes_of(argument) : 0;
  return std::min(std::clamp<Index>(call.count / 64, 67, 1000), ceil_div(most_bytes, row_bytes));
}

void copy_out(const Argument& argument, Range rows, std::byte* to) {
  const Index row_bytes = row_bytes_of(argument);
  if (argument.array != nullptr)
    return argument.array->data().copy_out(rows, std::span(to, rows.size() * row_bytes));
  std::copy_n(static_cast<const std::byte*>(argument.values) + rows.begin * row_bytes,
              rows.size() * row_bytes, to);
}

}  // namespace

RowSample::RowSample(ReductionLoop call, SampleSite site)
    : call_(std::move(call)), rows_(site.pick(site.idle, rows_to_sample(call_))) {
  call_.own_rows = false;
  for (std::size_t position = 0; position < call_.arguments.size(); ++position) {
    const Argument& argument = call_.arguments[position];
    if (!is_row(argument.role)) continue;
    std::vector<std::byte>& own = values[position];
    own.resize(rows_.size() * row_bytes_of(argument));
    if (argument.role != Role::out && !own.empty()) copy_out(argument, rows_, own.data());
  }
}

void RowSample::load(Context& context, Loop& loop) const {
  for (const auto& [position, own] : values) {
    Argument& argument = loop.arguments[position];
    auto rows =
        std::make_unique<ArrayData>(rows_, row_bytes_of(argument), context.devices.sharer());
    std::ranges::copy(own, rows->host().values);
    const auto array = std::make_shared<ArrayState>(context, std::move(rows), call_.count,
                                                    columns_of(argument), ArrayState::Form::spread);
    argument = {argument.role, argument.type, array.get()};
    loop.owned.push_back(array);
  }
  loop.domain = make_domain(call_, rows_);
}

void RowSample::read(const Argument& argument, std::byte* to) const {
  copy_out(argument, rows_, to);
}

}  // namespace scfree::detail
