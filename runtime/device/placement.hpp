#pragma once

#include <span>
#include <thread>

#include "base/node_share.hpp"

namespace scfree::detail {

/// Divides this rank's `share` of the calling thread's affinity mask, along the machine's caches
/// and cores, into a part for each of `threads` and one for the master, the part that holds
/// `master_processor`, and binds each thread to its part. The master, the user's own thread, is
/// left unbound. Binding only helps speed, so where there are more threads than processors, or the
/// system refuses, they stay where they are.
void place_threads(std::span<const std::thread::native_handle_type> threads, int master_processor,
                   Share share = {});

}  // namespace scfree::detail
