// Times one step of k-means on points in the caller's memory: textbook_kmeans.c as the C compiler
// builds it, its translation, or an element function written by hand.
#include <random>
#include <scfree/detail/translated.hpp>

#include "assign_on_lanes.hpp"
#include "timing.hpp"

extern "C" {
void kmeans_step(const float* data, const float* cluster, float* update, int k, int n);
void original_step(const float* data, const float* cluster, float* update, int k, int n);
}

namespace scfree::bench {
namespace {

constexpr int clusters = 125;

void step_by_hand(const float* data, const float* cluster, float* update, int k, int n) {
  Runtime& runtime = translated::runtime();
  const auto rows = [&](const float* first, Index count) {
    return Array<const float>::resident_view(runtime, std::span(first, 3 * count), 3);
  };
  std::vector<double> sums(3 * Index{k});
  std::vector<Index> sizes(k);
  double sse = 0;
  reduce(runtime, assign_on_lanes, n, rows(data, n), rows(cluster, k), sums, sizes, sse);
  for (Index c = 0; c < k; ++c) {
    std::copy_n(&sums[3 * c], 3, update + 5 * c);
    update[5 * c + 3] = static_cast<float>(sizes[c]);
  }
}

void measure(const std::vector<std::string>& arguments) {
  const int count = std::stoi(arguments[0]);
  const auto step = arguments[1] == "original"  ? original_step
                    : arguments[1] == "by-hand" ? step_by_hand
                                                : kmeans_step;
  std::vector<float> points(3 * Index{count});
  std::minstd_rand random;
  std::ranges::generate(points, [&] { return std::uniform_real_distribution<float>()(random); });
  std::vector<float> update;
  const double seconds = median_seconds_of([&] {
    update.assign(5 * Index{clusters}, 0);
    step(points.data(), points.data(), update.data(), clusters, count);
  });
  std::vector<float> answer;
  for (Index c = 0; c < clusters; ++c)
    answer.insert(answer.end(), &update[5 * c], &update[5 * c + 4]);
  fmt::print("{{\"rate\": {}, \"seconds\": {}, \"answer\": [{}]}}\n", count / seconds / 1e6,
             seconds, fmt::join(answer, ", "));
}

}  // namespace
}  // namespace scfree::bench

int main(int argc, char** argv) {
  return scfree::bench::run_program("bench_translated POINTS original|translated|by-hand", argc,
                                    argv, scfree::bench::measure);
}
