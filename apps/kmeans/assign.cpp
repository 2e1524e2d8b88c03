#include "kmeans/assign.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <scfree/reduce.hpp>

#include "kmeans/assign_cpu.hpp"
#include "kmeans/label_hash.hpp"
#include "kmeans/range_errors.hpp"
#include "kmeans/screen.hpp"
#include "kmeans_kernels.hpp"

namespace scfree::kmeans {
namespace {

/// The points and centres that a work-item measures against each other at once.
struct Tile {
  int points = 1;
  int centres = 1;
  bool points_in_registers = true;
  bool screened = false;
};

/// Each coordinate that an item loads should serve many distances: a centre's serves the points
/// in its registers, and where not even one fits there, a point's serves many centres.
Tile tile_for(Index clusters, Index width, Index row_bytes) {
  constexpr Index centres_for_wide_rows = 16;
  if (row_bytes > 512) {
    return {.centres = static_cast<int>(std::min(clusters, centres_for_wide_rows)),
            .points_in_registers = false};
  }
  const int batch = screen_batch(clusters, width);
  const int points = row_bytes <= 32 ? 4 : row_bytes <= 256 ? 2 : 1;
  return {.points = points, .centres = std::max(batch, 1), .screened = batch > 0};
}

std::string kernel_for(const Tile& tile) {
  return fmt::format(
      "#define POINTS {}\n#define CENTRES {}\n#define POINTS_IN_REGISTERS {:d}\n"
      "#define SCREENED {:d}\n{}",
      tile.points, tile.centres, tile.points_in_registers, tile.screened, kernels::assign);
}

template <class T>
auto assign_function(Index clusters, Index width) {
  const Tile tile = tile_for(clusters, width, width * Index{sizeof(T)});
  return BlockFunction<In<T>, Table<T>, Table<float>, Out<int>, Out<T>, Sum<T>, Sum<int>, Sum<T>,
                       Sum<std::uint64_t>>{
      .name = "assign",
      .parameters = "points, centres, screen, labels, distances, offsets, sizes, sse, fingerprint",
      .cpu =
          [](Range rows, Rows<const T> points, Rows<const T> centres, Rows<const float> /*screen*/,
             auto... results) {
            assign_on_cpu(CpuTask<T>{rows, points, centres, results...});
          },
      .opencl = kernel_for(tile),
      .elements_per_item = tile.points,
  };
}

}  // namespace

template <class T>
Assignment assign(Runtime& runtime, const Array<T>& points, std::span<const T> centres,
                  PointOutputs<T> outputs) {
  const Index width = points.columns();
  Array<T> table(runtime, std::ssize(centres) / width, width);
  std::ranges::copy(centres, table.write().begin());
  const Array<float> screen = make_screen(runtime, centres, width);
  Array<int> no_labels(runtime, points.rows(), 0);
  Array<T> no_distances(runtime, points.rows(), 0);

  Assignment assignment{.offsets = std::vector<double>(centres.size()),
                        .sizes = std::vector<Index>(table.rows())};
  reduce(runtime, assign_function<T>(table.rows(), width), points.rows(), points, table, screen,
         outputs.labels != nullptr ? *outputs.labels : no_labels,
         outputs.squared_distances != nullptr ? *outputs.squared_distances : no_distances,
         assignment.offsets, assignment.sizes, assignment.sse, assignment.fingerprint);
  if (!std::isfinite(assignment.sse)) throw_overflow<T>();
  return assignment;
}

template Assignment assign(Runtime&, const Array<float>&, std::span<const float>,
                           PointOutputs<float>);
template Assignment assign(Runtime&, const Array<double>&, std::span<const double>,
                           PointOutputs<double>);

}  // namespace scfree::kmeans
