#include "data/spread.hpp"

#include <algorithm>
#include <future>
#include <utility>

namespace scfree::detail {

/// Rethrows from the first thread that fails, so that an error is the same on any number of them.
void load_rows(const RowReader& reader, const HostRows& host, int cores) {
  constexpr Index bytes_for_a_thread = Index{256} << 10;
  const Index threads =
      std::clamp<Index>(std::min(host.bytes() / bytes_for_a_thread, host.rows.size()), 1, cores);
  const auto load_part = [&](Index thread) {
    const Range rows{host.rows.begin + host.rows.size() * thread / threads,
                     host.rows.begin + host.rows.size() * (thread + 1) / threads};
    reader(rows, host.row(rows.begin));
  };
  std::vector<std::future<void>> others;
  // A part for which no thread can be had runs on this one.
  for (Index thread = 1; thread < threads; ++thread)
    others.push_back(std::async(std::launch::async | std::launch::deferred, load_part, thread));
  load_part(0);
  for (std::future<void>& other : others) other.get();
}

std::unique_ptr<ArrayData> make_own_part(Machine& machine, Index count, Index row_bytes,
                                         RowReader reader) {
  const Range rows = machine.own_part(count);
  const Index bytes = rows.size() * row_bytes;
  HostBudget::Lease lease;
  std::unique_ptr<ArrayData> part;
  machine.use_arrays([&] {
    if (!lease) lease = machine.host_budget().try_take(bytes);
    if (lease) part = std::make_unique<ArrayData>(rows, row_bytes, machine.sharer(), lease);
  });
  if (!lease && !reader)
    return std::make_unique<ArrayData>(rows, row_bytes, make_file_store(bytes));
  if (!lease) {
    machine.journal().note("the data does not fit memory, so each pass reads it");
    return std::make_unique<ArrayData>(rows, row_bytes,
                                       make_reader_store(std::move(reader), rows.begin, row_bytes));
  }

  if (reader && bytes > 0) {
    const double start = now();
    load_rows(reader, part->host(), machine.cores());
    machine.trace().add_step("read", start, rows.size());
  }
  return part;
}

}  // namespace scfree::detail
