#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>

/// Drivers and MPI leak. A driver's compiler allocates too often to trace, and replaces the stack
/// for signals.
extern "C" const char* __asan_default_options() {  // NOLINT(readability-identifier-naming)
  return "detect_leaks=0:malloc_context_size=0:quarantine_size_mb=16:use_sigaltstack=0:"
         "allocator_may_return_null=1";
}

int main(int argc, char** argv) {
  // PoCL would otherwise swallow the host's integer divisions by zero.
  setenv("POCL_SIGFPE_HANDLER", "0", 1);
  // Property tests are seeded, unless the caller asks for another seed.
  setenv("RC_PARAMS", "seed=1", 0);
  return doctest::Context(argc, argv).run();
}
