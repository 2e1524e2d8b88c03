// The rows of arrays as batched tasks.
#pragma once

#include <cstring>
#include <vector>

#include <scfree/scfree.hpp>

#include "values.hpp"

namespace scfree::test {

/// So that a run has several, and no width of lanes divides one.
inline const BatchOptions small_batches{
    .batch_size = 301, .buffer_bytes = 4 << 20, .cache_bytes = 1 << 20};

/// Runs a task for each row. Each of `tables` is a pair, whose two the tasks take in short runs.
template <class Kind, class... Tables>
void run_tasks(Batcher& batcher, const Kind& kind, const std::vector<Values*>& inputs,
               const std::vector<Values*>& outputs, const Tables&... tables) {
  for (Index task = 0; task < inputs.front()->rows(); ++task) {
    const auto preprocess = [task, &inputs](auto... rows) {
      auto input = inputs.begin();
      (std::memcpy(rows.data(), (*input++)->row(task).data(), rows.size_bytes()), ...);
    };
    const auto postprocess = [task, &outputs](auto... rows) {
      auto output = outputs.begin();
      (std::memcpy((*output++)->row(task).data(), rows.data(), rows.size_bytes()), ...);
    };
    kind.submit(preprocess, postprocess, tables[task / 5 % 2]...);
  }
  batcher.wait();
}

}  // namespace scfree::test
