// The loops of random_loops.cpp that the translator has accepted.
#include "translate/oracle.hpp"

using RandomLoop = long (*)(const int* a, const unsigned char* b, const short* t, const double* w,
                            unsigned* o, int* p, unsigned* r, long* s, double* f, int n, int d,
                            int k);
extern "C" const RandomLoop random_loops[];

namespace scfree::test {

TEST_CASE("random loops do what their originals do") {
  constexpr int d = 3;
  constexpr int k = 5;
  const RandomLoop* const sources = original<const RandomLoop>("random_loops");
  const WorkCheck check;
  for (int number = 0; random_loops[number] != nullptr; ++number) {
    for (const int n : {0, 203}) {
      INFO("loop_", number, ", n: ", n);
      const auto whole_numbers = [](int count, unsigned seed) {
        const std::vector<int> values = random_values<int>(count, -40, 40, seed);
        return std::vector<double>(values.begin(), values.end());
      };
      compare(random_loops[number], sources[number], random_values<int>(3 * n, -100, 100, number),
              random_values<unsigned char>(n, 0, 256, number + 1),
              random_values<short>(8, -3000, 3000), whole_numbers(n * d, 2),
              random_values<unsigned>(2 * n, 0, 4e9), random_values<int>(n, -50, 50),
              random_values<unsigned>(8, 0, 4e9), random_values<long>(k, -99, 99),
              whole_numbers(4, 3), n, d, k);
    }
  }
}

}  // namespace scfree::test
