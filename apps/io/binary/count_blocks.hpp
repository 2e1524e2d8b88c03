#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "io/split_over_threads.hpp"
#include "io/table_options.hpp"

namespace scfree::io {

/// Takes each block's number from `count(block)`.
template <class Count>
CountBlocks one_by_one(Count count) {
  return [count](std::int64_t block, std::span<std::int64_t> counts) {
    for (std::int64_t& counted : counts) counted = count(block++);
  };
}

/// A number for each of `blocks`, from a pass that ranks or threads share as `options` say.
inline std::vector<std::int64_t> count_blocks(std::int64_t blocks, const TableOptions& options,
                                              const CountBlocks& count) {
  if (options.share_counting && blocks > 0) return options.share_counting(blocks, count);

  std::vector<std::int64_t> counts(blocks);
  split_over_threads(blocks, options.threads, [&](std::int64_t begin, std::int64_t end) {
    count(begin, std::span(counts).subspan(begin, end - begin));
  });
  return counts;
}

}  // namespace scfree::io
