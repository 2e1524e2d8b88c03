#pragma once

#include "device/live_memory.hpp"

namespace scfree::detail {

class Device;

struct LiveTestResult {
  bool shares = false;        ///< The host and a running kernel exchanged words.
  bool copy_overlap = false;  ///< A copy from a second queue reached that kernel.
};

/// Tries one way of sharing memory with a real kernel. Every wait in it is bounded. The
/// verdict is kept, a bad one only once it has come twice: a busy machine can be its cause.
LiveTestResult run_live_test(const Device& device, Sharing sharing, bool test_copies);

}  // namespace scfree::detail
