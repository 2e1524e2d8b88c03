// What all cores can do at most: read memory, and multiply and add floats in registers.
#include <array>

#include "timing.hpp"

namespace scfree::bench {
namespace {

using Floats = float __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));
constexpr int lanes = sizeof(Floats) / sizeof(float);

double bytes_a_second() {
  const std::vector<Floats> values((std::size_t{2} << 30) / sizeof(Floats), Floats{} + 1);
  float seen = 0;
  const double seconds = median_seconds_of([&] {
#pragma omp parallel reduction(+ : seen)
    {
      Floats sum{};
#pragma omp for
      for (std::size_t i = 0; i < values.size(); i += 2) sum += values[i] * values[i + 1];
      seen += sum[0];
    }
  });
  if (seen == 0) throw std::logic_error("nothing was read");
  return static_cast<double>(values.size() * sizeof(Floats)) / seconds;
}

double operations_a_second() {
  constexpr int chains = 12;
  constexpr int rounds = 20'000'000;
  double operations = 0;
  const double seconds = median_seconds_of([&] {
    operations = 0;
#pragma omp parallel reduction(+ : operations)
    {
      std::array<Floats, chains> values;
      for (int i = 0; i < chains; ++i) values[i] = Floats{} + static_cast<float>(now() + i);
      for (int round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
        for (Floats& value : values) value = value * 0.5F + 1;
      }
      // Every lane of each chain has come to rest at 2.
      for (const Floats& value : values) {
        for (int lane = 0; lane < lanes; ++lane) operations += double{value[lane]} * rounds;
      }
    }
  });
  return operations / seconds;
}

}  // namespace
}  // namespace scfree::bench

int main(int argc, char** argv) {
  using namespace scfree::bench;
  return run_program("bench_limits", argc, argv, [](const auto& /*arguments*/) {
    fmt::print("{{\"bytes\": {}, \"operations\": {}}}\n", bytes_a_second(), operations_a_second());
  });
}
