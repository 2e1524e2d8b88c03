#pragma once

#include <scfree/range.hpp>

namespace scfree {

/// The length of an array's rows, where a batched function has an `In`, an `Out` or a `Table`.
struct Columns {
  Index count = 1;  ///< The values in a row.
};

/// How a `Batcher` gathers tasks, and how much memory it may take.
struct BatchOptions {
  /// A kind's tasks start once there are this many, or as many as fill a device's buffer,
  Index batch_size = Index{1} << 16;
  /// or once the first has waited this long, or once a caller waits for them.
  double flush_seconds = 1e-3;
  /// `submit` waits while this many tasks are unfinished.
  Index most_unfinished = Index{1} << 18;
  /// The pinned memory for each device, in which inputs and outputs travel.
  Index buffer_bytes = Index{256} << 20;
  /// The most that each device keeps of `Shared` values.
  Index cache_bytes = Index{2} << 30;
};

}  // namespace scfree
