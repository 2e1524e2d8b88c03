#include "memory/host_rows.hpp"

#include <cstring>

#include <scfree/detail/parallel_for.hpp>

#include "base/ranges.hpp"

namespace scfree::detail {

void load_rows(const RowReader& reader, const HostRows& host, int threads) {
  constexpr Index bytes_for_a_thread = Index{256} << 10;
  threads = static_cast<int>(std::clamp<Index>(host.bytes() / bytes_for_a_thread, 1, threads));
  parallel_for(host.rows.size(), threads, [&](Range part) {
    const Range rows{host.rows.begin + part.begin, host.rows.begin + part.end};
    reader(rows, host.row(rows.begin));
  });
}

void copy_rows(const std::byte* from, std::span<const int> rows, Index row_bytes, std::byte* to) {
  // Rows are short, and whole words, for which a call to memcpy costs more than the copy.
  constexpr Index word = 4;
  for (const int row : rows) {
    const std::byte* values = from + row * row_bytes;
    Index done = 0;
    for (; done + 2 * word <= row_bytes; done += 2 * word)
      std::memcpy(to + done, values + done, 2 * word);
    if (done < row_bytes) std::memcpy(to + done, values + done, word);
    to += row_bytes;
  }
}

}  // namespace scfree::detail
