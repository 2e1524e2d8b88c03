#include "patterns/spread.hpp"

#include <algorithm>
#include <future>
#include <utility>

namespace scfree::detail {
namespace {

/// Rethrows from the first thread that fails, so that an error is the same on any number of them.
void load(const RowReader& reader, const HostRows& host, int cores) {
  constexpr Index bytes_for_a_thread = Index{256} << 10;
  const Index threads =
      std::clamp<Index>(std::min(host.bytes() / bytes_for_a_thread, host.rows.size()), 1, cores);
  const auto load_part = [&](Index thread) {
    const Range rows{host.rows.begin + host.rows.size() * thread / threads,
                     host.rows.begin + host.rows.size() * (thread + 1) / threads};
    reader(rows, host.row(rows.begin));
  };
  std::vector<std::future<void>> others;
  for (Index thread = 1; thread < threads; ++thread)
    others.push_back(std::async(std::launch::async, load_part, thread));
  load_part(0);
  for (std::future<void>& other : others) other.get();
}

}  // namespace

std::unique_ptr<ArrayData> Spread::make_part(Machine& machine, Index count, Index row_bytes,
                                             RowReader reader) {
  has_reader = reader != nullptr;
  const Range rows = machine.ranks().own_part(count);
  const Index bytes = rows.size() * row_bytes;
  std::unique_ptr<ArrayData> part;
  const auto make = [&] {
    lease = machine.host_budget().try_take(bytes);
    if (!lease) {
      if (has_reader) machine.journal().note("the data does not fit memory, so each pass reads it");
      part = std::make_unique<ArrayData>(
          rows, row_bytes,
          has_reader ? make_reader_store(std::move(reader), rows.begin, row_bytes)
                     : make_file_store(bytes));
      return;
    }
    part = std::make_unique<ArrayData>(rows, row_bytes, machine.sharer());
    if (!has_reader || bytes == 0) return;
    const double start = now();
    load(reader, part->host(), machine.cores());
    machine.trace().add_step("read", start, rows.size());
  };
  machine.ranks().together(make, purpose_of({count, row_bytes}));
  return part;
}

const void* Spread::read(Machine& machine, ArrayData& part, Index count, Range rows) {
  const HostRows& host = part.host();
  const Range own = intersect(rows, host.rows);
  if (machine.ranks().size() == 1 && host.store == nullptr) {
    part.fetch(rows);
    return host.row(rows.begin);
  }

  const auto copy_own_rows = [&] {
    last_read.resize(rows.size() * host.row_bytes);
    if (own.empty()) return;
    part.fetch(own);
    const std::span target = std::span(last_read).subspan((own.begin - rows.begin) * host.row_bytes,
                                                          own.size() * host.row_bytes);
    if (host.store != nullptr) {
      host.store->read(host.offset(own.begin), target);
    } else {
      std::copy_n(host.row(own.begin), target.size(), target.begin());
    }
  };
  const double start = now();
  machine.ranks().together(copy_own_rows, purpose_of({count, rows.begin, rows.end}));
  machine.ranks().exchange_rows(count, rows, last_read);
  if (machine.ranks().size() > 1)
    machine.trace().add_message("gather rows", start, std::ssize(last_read));
  return last_read.data();
}

}  // namespace scfree::detail
