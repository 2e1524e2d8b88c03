#include "solvers/pca/moments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include <scfree/error.hpp>
#include <scfree/reduce.hpp>

#include "pca_kernels.hpp"
#include "solvers/pca/fixed_case.hpp"
#include "solvers/pca/moments_cpu.hpp"
#include "solvers/tuned/sample.hpp"

namespace scfree::pca {
namespace {

using tuned::ceil_div;

SCFREE_FUNCTION(measure_reach, (In<real> point, Table<real> frame, Max<real> reach), {
  for (int j = 0; j < columns(point); ++j) emit(reach, j, abs(point[j] - at(frame, 0, j)));
});

/// The power of two that brings `spread` near 1.
template <class T>
T scale_for(T spread) {
  constexpr int most = std::numeric_limits<T>::max_exponent - 4;
  return std::ldexp(T{1}, -std::clamp(std::ilogb(spread), -most, most));
}

/// A row of origins, and a row of scales.
template <class T>
std::vector<T> guess_frame(const Array<T>& points) {
  const Index width = points.columns();
  const std::vector<T> sample = tuned::sample_rows(points, 31);
  std::vector<T> frame = tuned::rough_medians<T>(sample, width);
  for (Index j = 0; j < width; ++j) {
    T spread = 0;
    for (Index i = j; i < std::ssize(sample); i += width)
      spread = std::max(spread, std::abs(sample[i] - frame[j]));
    // Of a column of zeros nothing is known. Too small a guess shows, as an overflow.
    if (spread == 0) spread = frame[j] != 0 ? std::abs(frame[j]) : T{1e-12F};
    frame.push_back(scale_for(spread));
  }
  return frame;
}

/// Whether each column's squares stayed within the range of `T`.
template <class T>
bool in_range(std::span<const double> totals, Index width) {
  const Index stride = totals_stride(width);
  constexpr double least = std::numeric_limits<T>::min() / std::numeric_limits<T>::epsilon();
  for (Index j = 0; j < width; ++j) {
    const double squares = totals[j * stride + j];
    const bool constant = squares == 0 && totals[stride * stride + j] == 0;
    if (!std::isfinite(squares) || (squares < least && !constant)) return false;
  }
  return true;
}

constexpr Index staged_bytes_an_item = 64;

/// How a group divides the products, in the terms of moments.cl.
struct Tiling {
  Tiling(Index width, Index group, Index value_bytes)
      : tile(width <= 4 ? 4 : 8),
        tiles(std::min<Index>(ceil_div(width, tile), group < tuned::group_size ? 8 : 16)) {
    const bool has_one_panel = width <= tiles * tile;
    jobs = has_one_panel ? tuned::triangle(tiles) : tiles * tiles;
    slices = group / jobs;
    const Index values_a_depth = slices * tiles * tile * (has_one_panel ? 1 : 2);
    depth = std::min<Index>(group * staged_bytes_an_item / value_bytes / values_a_depth, 16);
  }

  Index tile;
  Index tiles;
  Index jobs;
  Index slices;
  Index depth;
};

template <class T>
BlockFunction<In<T>, Table<T>, Sum<T>> moments_function(Index width, bool reproducible) {
  const auto definitions = [width](Index group) {
    const Tiling tiling(width, group, sizeof(T));
    return fmt::format("#define TILE {}\n#define TILES {}\n#define JOBS {}\n#define DEPTH {}\n",
                       tiling.tile, tiling.tiles, tiling.jobs, tiling.depth);
  };
  const Index slices = Tiling(width, tuned::group_size, sizeof(T)).slices;
  const auto grain =
      static_cast<Index>(std::bit_floor(std::min<std::size_t>(longest_run * slices, 2048)));
  const Order order = reproducible ? Order{grain, slices} : Order{};
  return {
      .name = "add_moments",
      .parameters = "points, frame, moments",
      .cpu =
          [order](auto... operands) {
            add_moments_on_cpu(CpuTask<T>{order, operands...});
          },
      .opencl = fmt::format("{}#define STRIDE {}\n#define GRAIN {}\n{}{}{}",
                            tuned::by_group_size(definitions), totals_stride(width), grain,
                            kernels::prelude, kernels::slices, kernels::moments),
      .group_size = tuned::group_size,
      .scratch_bytes = tuned::slice_padding * Index{sizeof(T)},
      .registers = sizeof(T) == 4 ? 128 : 0,
      .reproducible_grain = grain,
      // The order of the sums depends on the group's size.
      .least_group_size = reproducible ? 0 : tuned::least_group_size,
      .scratch_bytes_an_item = staged_bytes_an_item,
      .fixed_case = &fixed_case<T>(),
  };
}

}  // namespace

template <class T>
Moments measure_moments(Runtime& runtime, const Array<T>& points) {
  const Index width = points.columns();
  const Index stride = totals_stride(width);
  std::vector<T> frame = guess_frame(points);
  const auto frame_table = [&] { return Array<T>::view(runtime, frame, width); };
  std::vector<double> totals;
  const auto add_up = [&] {
    totals.assign((stride + 1) * stride, 0);
    reduce(runtime, moments_function<T>(width, runtime.reproducible()), points.rows(), points,
           frame_table(), totals);
  };
  add_up();
  if (!in_range<T>(totals, width)) {
    std::vector<T> reach(width);
    reduce(runtime, measure_reach, points.rows(), points, frame_table(), reach);
    std::ranges::transform(reach, frame.begin() + width, scale_for<T>);
    add_up();
  }

  const auto count = static_cast<double>(points.rows());
  const std::span sums = std::span(totals).last(stride);
  const std::span scales = std::span(frame).last(width);
  Moments moments{std::vector<double>(width), std::vector<double>(width * width)};
  for (Index i = 0; i < width; ++i) {
    moments.mean[i] = frame[i] + sums[i] / count / scales[i];
    for (Index j = i; j < width; ++j) {
      const double framed = (totals[i * stride + j] - sums[i] * sums[j] / count) / (count - 1);
      const double covariance = framed / scales[i] / scales[j];
      moments.covariance[i * width + j] = moments.covariance[j * width + i] = covariance;
    }
    const double variance = moments.covariance[i * width + i];
    const bool vanished =
        variance < std::numeric_limits<double>::min() && totals[i * stride + i] > 0;
    if (std::isfinite(variance * static_cast<double>(width)) && !vanished) continue;
    throw InputError(fmt::format("the squares of picked column {} are too {} for f{}; {}", i + 1,
                                 vanished ? "small" : "large", 8 * sizeof(T),
                                 sizeof(T) == 4 ? "set `precision=f64`" : "rescale its values"));
  }
  return moments;
}

template Moments measure_moments(Runtime&, const Array<float>&);
template Moments measure_moments(Runtime&, const Array<double>&);

}  // namespace scfree::pca
