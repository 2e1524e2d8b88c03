#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>

int main(int argc, char** argv) {
  // PoCL would otherwise swallow the host's integer divisions by zero.
  setenv("POCL_SIGFPE_HANDLER", "0", 1);
  // Property tests are seeded, unless the caller asks for another seed.
  setenv("RC_PARAMS", "seed=1", 0);
  return doctest::Context(argc, argv).run();
}
