#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "io/table/table_options.hpp"

#include <scfree/detail/parallel_for.hpp>

namespace scfree::io {

/// `count(block)` for each of `blocks`, from a pass that ranks or threads share as `options` say.
template <class Count>
std::vector<std::int64_t> count_blocks(std::int64_t blocks, const TableOptions& options,
                                       const Count& count) {
  const CountBlocks count_some = [&](std::int64_t block, std::span<std::int64_t> counts) {
    for (std::int64_t& counted : counts) counted = count(block++);
  };
  if (options.share_counting && blocks > 0) return options.share_counting(blocks, count_some);

  std::vector<std::int64_t> counts(blocks);
  scfree::detail::parallel_for(blocks, options.threads, [&](Range some) {
    const auto [begin, end] = some;
    count_some(begin, std::span(counts).subspan(begin, end - begin));
  });
  return counts;
}

}  // namespace scfree::io
