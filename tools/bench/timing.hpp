// What the benchmark programs share.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

namespace scfree::bench {

inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

template <class Work>
double seconds_of(const Work& work) {
  const double start = now();
  work();
  return now() - start;
}

/// The median of some runs, after one that is not timed.
template <class Work>
double median_seconds_of(const Work& work) {
  work();
  std::vector<double> seconds(5);
  std::ranges::generate(seconds, [&] { return seconds_of(work); });
  return median(seconds);
}

/// Calls `body` with the arguments, if there are as many as `usage` has words after the first.
template <class Body>
int run_program(const char* usage, int argc, char** argv, const Body& body) noexcept {
  try {
    if (argc - 1 != std::ranges::count(std::string_view(usage), ' ')) {
      throw std::invalid_argument(fmt::format("usage: {}", usage));
    }
    body(std::vector<std::string>(argv + 1, argv + argc));
    return 0;
  } catch (const std::exception& error) {
    (void)std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

}  // namespace scfree::bench
