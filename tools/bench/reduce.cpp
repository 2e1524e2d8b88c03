// Times a plain function that sums floats under some keys, on resident data. The SCFREE_ variables
// choose the workers.
#include <scfree/scfree.hpp>

#include "timing.hpp"

namespace scfree::bench {
namespace {

SCFREE_FUNCTION(sum_by_key, (In<int> key, In<float> x, Sum<float> sums),
                { emit(sums, key[0], x[0]); });

void time_reduction(const std::vector<std::string>& arguments) {
  const Index count = std::stol(arguments[0]);
  const auto key_count = static_cast<std::uint32_t>(std::stoul(arguments[1]));
  Runtime runtime;
  Array<int> keys(runtime, count);
  Array<float> values(runtime, count);
  std::uint32_t bits = 1;
  const auto draw = [&] { return (bits = bits * 1664525 + 1013904223) >> 8; };
  std::ranges::generate(keys.write(), [&] { return static_cast<int>(draw() % key_count); });
  std::ranges::generate(values.write(), [&] { return static_cast<float>(draw()) * 0x1p-24F; });
  std::vector<double> sums;
  const double seconds = median_seconds_of([&] {
    sums.assign(key_count, 0);
    reduce(runtime, sum_by_key, count, keys, values, sums);
  });
  fmt::print("{{\"rate\": {:.4g}, \"answer\": [{}]}}\n", static_cast<double>(count) / seconds / 1e9,
             sums.back());
}

}  // namespace
}  // namespace scfree::bench

int main(int argc, char** argv) {
  return scfree::bench::run_program("bench_reduce ROWS KEYS", argc, argv,
                                    scfree::bench::time_reduction);
}
