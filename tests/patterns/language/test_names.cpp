// Names that stand twice, and the meaning of `real`.
#include <doctest/doctest.h>

#include <vector>

#include <scfree/scfree.hpp>

#include "setups.hpp"

using namespace scfree::test;
using scfree::Path;
using scfree::Runtime;

// test_parameters.cpp declares these names too, as a maximum.
SCFREE_HELPER(int, better, (int a, int b), { return min(a, b); });
SCFREE_OPERATION(Best, int, 1000, { return better(a, b); });
SCFREE_FUNCTION(find_best, (Reduce<Best> best), { emit(best, 0, (int)element + 1); });

TEST_CASE("a function and an operation are their file's own, as a minimum") {
  Runtime runtime({.device = Path::cpu});
  int best = Best::identity;
  scfree::reduce(runtime, find_best, 3, best);
  CHECK(best == 1);
}

namespace earth {
SCFREE_CONSTANT(int, gravity, 981);
}
namespace moon {
SCFREE_CONSTANT(int, gravity, 162);
}
namespace earth {
SCFREE_FUNCTION(weigh, (Sum<int> weight), { emit(weight, 0, gravity); });
}

TEST_CASE("a device refuses a name that is declared twice, since it could take the wrong one") {
  Runtime runtime({.device = Path::fused});
  long weight = 0;
  check_throws<scfree::BuildError>([&] { scfree::reduce(runtime, earth::weigh, 1, weight); },
                                   {"gravity", "test_names.cpp", "rename"});
}

SCFREE_FUNCTION(last_time, (real start, real step, Max<double> last),
                { emit(last, 0, start + (real)element * step); });
SCFREE_FUNCTION(add_thirds, (Sum<real> sum), { emit(sum, 0, (real)1 / 3); });
SCFREE_FUNCTION(size_of_real, (Sum<int> bytes), { emit(bytes, 0, (int)sizeof(real)); });

TEST_CASE("real is double unless it is given floats, or is in no parameter") {
  Runtime runtime({.device = Path::cpu});
  double last = 0;
  scfree::reduce(runtime, last_time, 10, 1'700'000'001.0, 0.5, last);
  CHECK(last == 1'700'000'005.5);
  last = 0;
  scfree::reduce(runtime, last_time, 10, 1.7e9F, 0.5, last);
  CHECK(last == 1.7e9);

  double third = 0;
  scfree::reduce(runtime, add_thirds, 1, third);
  CHECK(third == 1.0 / 3);
  long bytes = 0;
  scfree::reduce(runtime, size_of_real, 1, bytes);
  CHECK(bytes == sizeof(float));
}
