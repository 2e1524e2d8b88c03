// A runtime that runs many loops holds no more at the end than early on.
#include <malloc.h>

#include "reliability/loops.hpp"
#include "reliability/processes.hpp"
#include "sanitizer.hpp"
#include "setups.hpp"

namespace scfree::test {
namespace {

struct Residency {
  long heap_bytes = allocated_bytes();
  /// Unlike the heap, this has what drivers map for themselves.
  long resident_bytes = process_figure(getpid(), "status", "RssAnon:") * 1024;
  long threads = process_figure(getpid(), "status", "Threads:");
  long descriptors = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});

  static long allocated_bytes() {
    if (void* const count = dlsym(RTLD_DEFAULT, "__sanitizer_get_current_allocated_bytes"))
      return static_cast<long>(reinterpret_cast<std::size_t (*)()>(count)());
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<long>(heap.uordblks + heap.hblkhd);
  }
};

/// The first tenth of the loops builds the kernels and fills the pools.
void soak(const std::vector<Setup>& setups, int loops) {
  constexpr long heap_slack = 128 << 10;
  constexpr long resident_slack = 8 << 20;
  const int rounds = loops / loops_a_round;
  on_each(setups, [&](Runtime& runtime) {
    CHECK(wrong_answers(runtime, 0, rounds / 10) == 0);
    const Residency early;
    CHECK(wrong_answers(runtime, rounds / 10, rounds - rounds / 10) == 0);
    const Residency late;
    CHECK(late.heap_bytes - early.heap_bytes < heap_slack);
    if (!has_address_sanitizer())
      CHECK(late.resident_bytes - early.resident_bytes < resident_slack);
    CHECK(late.descriptors <= early.descriptors);
    // The system counts a thread for a moment after it has been joined.
    CHECK(eventually([&] { return Residency().threads <= early.threads; }));
  });
}

}  // namespace

TEST_CASE("20,000 loops on the CPU leave memory, threads and descriptors as they were") {
  soak({{"two threads", {.device = Path::cpu, .cpu_threads = 2}}}, 20'000);
}

TEST_CASE("2,000 loops on each path leave memory, threads and descriptors as they were") {
  soak({{"fused", {.device = Path::fused, .cpu_threads = 0}},
        {"discrete", {.device = Path::discrete, .cpu_threads = 0}}},
       2'000);
}

TEST_CASE("100,000 loops on every path and transport leave them too" * doctest::test_suite("soak") *
          doctest::skip()) {
  soak({{"two threads", {.device = Path::cpu, .cpu_threads = 2}}}, 100'000);
  soak(transport_setups(), 100'000);
}

}  // namespace scfree::test
