// One draw of the families of ordinary loops: what bench_loops and its peers have in common.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include "timing.hpp"

namespace scfree::bench {

inline constexpr const char* loop_arguments =
    "LOOP f32|f64 ROWS COLUMNS KEYS uniform|sorted|skewed";

struct LoopDraw {
  explicit LoopDraw(const std::vector<std::string>& arguments)
      : loop(arguments[0]),
        is_f32(arguments[1] == "f32"),
        rows(std::stol(arguments[2])),
        columns(std::stoi(arguments[3])),
        keys(std::stoi(arguments[4])),
        distribution(arguments[5]) {}

  /// From 0 to 1.
  static double fraction(std::uint64_t stream, std::uint64_t index) {
    std::uint64_t bits = (index + (stream << 40) + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9;
    return static_cast<double>(bits >> 40) * 0x1p-24;
  }

  template <class T>
  static void fill(std::span<T> values, int stream) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<T>(fraction(stream, i));
  }

  void fill_keys(std::span<int> all) const {
    for (long row = 0; row < rows; ++row) {
      const double place = distribution == "sorted"
                               ? static_cast<double>(row) / static_cast<double>(rows)
                               : fraction(0, row);
      all[row] = static_cast<int>(keys * (distribution == "skewed" ? std::pow(place, 8) : place));
    }
  }

  std::string loop;
  bool is_f32;
  long rows;
  int columns;
  int keys;
  std::string distribution;
};

/// The median of the calls in a fifth of a second, and of at least five.
template <class Work>
double seconds_a_call(const Work& work) {
  work();
  std::vector<double> seconds;
  for (const double end = now() + 0.2; seconds.size() < 5 || now() < end;)
    seconds.push_back(seconds_of(work));
  return median(seconds);
}

/// It changes if results change places.
template <class Values>
double checksum(const Values& values) {
  double sum = 0;
  for (std::size_t i = 0; const auto value : values)
    sum += static_cast<double>(value) * static_cast<double>(1 + i++ % 7);
  return sum;
}

inline void print_loop_result(double seconds, double answer) {
  fmt::print("{{\"seconds\": {:.4g}, \"answer\": [{}]}}\n", seconds, answer);
}

}  // namespace scfree::bench
