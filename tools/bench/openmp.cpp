// The peer of bench_stencil on the CPU: plain OpenMP loops, of one step each.
#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <utility>

#include "stencil_work.hpp"

namespace scfree::bench {
namespace {

using Index = std::int64_t;

template <class T>
void jacobi_step(const T* __restrict u, T* __restrict next, Index n) {
#pragma omp parallel for
  for (Index y = 1; y < n - 1; ++y) {
#pragma omp simd
    for (Index i = y * n + 1; i < y * n + n - 1; ++i)
      next[i] = (u[i - n] + u[i + n] + u[i - 1] + u[i + 1]) / 4;
  }
}

template <class T>
void heat_step(const T* __restrict u, T* __restrict next, Index n) {
#pragma omp parallel for collapse(2)
  for (Index z = 1; z < n - 1; ++z) {
    for (Index y = 1; y < n - 1; ++y) {
      const Index row = (z * n + y) * n;
#pragma omp simd
      for (Index i = row + 1; i < row + n - 1; ++i) {
        const T around = u[i - n * n] + u[i + n * n] + u[i - n] + u[i + n] + u[i - 1] + u[i + 1];
        next[i] = u[i] + static_cast<T>(heat_alpha) * (around - 6 * u[i]);
      }
    }
  }
}

template <class T>
void measure(const StencilWork& work) {
  // Huge pages, as scfree has; and copies that do not compete for the same cache sets.
  constexpr Index page_bytes = 2 << 20;
  const Index stride = work.cells() + 4096 + 272;
  const Index bytes = (2 * stride * Index{sizeof(T)} / page_bytes + 1) * page_bytes;
  const std::unique_ptr<T, decltype(&std::free)> memory(
      static_cast<T*>(std::aligned_alloc(page_bytes, bytes)), std::free);
  if (!memory) throw std::bad_alloc();
  madvise(memory.get(), bytes, MADV_HUGEPAGE);
  T* u = memory.get();
  T* next = u + stride;
#pragma omp parallel for
  for (Index cell = 0; cell < work.cells(); ++cell) u[cell] = next[cell] = first_value<T>(cell);

  const auto run = [&] {
    for (Index step = 0; step < work.steps; ++step) {
      work.dimensions == 2 ? jacobi_step(u, next, work.side) : heat_step(u, next, work.side);
      std::swap(u, next);
    }
  };
  run();
  const std::vector<T> sample(u + work.sampled_cell(), u + work.sampled_cell() + sample_size);
  fmt::print("{{\"rate\": {:.4g}, \"answer\": [{}]}}\n", work.rate(median_seconds_of(run)),
             fmt::join(sample, ", "));
}

}  // namespace
}  // namespace scfree::bench

int main(int argc, char** argv) {
  using namespace scfree::bench;
  return run_program("bench_openmp jacobi|heat f32|f64 SIDE STEPS", argc, argv,
                     [](const auto& arguments) {
                       const StencilWork work(arguments);
                       work.doubles ? measure<double>(work) : measure<float>(work);
                     });
}
