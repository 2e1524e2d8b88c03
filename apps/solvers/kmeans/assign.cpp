#include "solvers/kmeans/assign.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>
#include <optional>

#include <scfree/reduce.hpp>

#include "kmeans_kernels.hpp"
#include "solvers/kmeans/assign_cpu.hpp"
#include "solvers/kmeans/fixed_case.hpp"
#include "solvers/kmeans/label_hash.hpp"
#include "solvers/kmeans/product.hpp"
#include "solvers/kmeans/product_cpu.hpp"
#include "solvers/kmeans/range_errors.hpp"
#include "solvers/kmeans/screen.hpp"
#include "solvers/kmeans/shortlists.hpp"
#include "solvers/tuned/sizes.hpp"

namespace scfree::kmeans {
namespace {

/// Wider points go through a matrix product.
constexpr Index widest_in_registers = 16;

constexpr std::string_view results = "labels, distances, offsets, sizes, sse, fingerprint";

template <class T, class... Shortcut>
using AssignFunction = BlockFunction<In<T>, Table<T>, Shortcut..., Out<int>, Out<T>, Sum<T>,
                                     Sum<int>, Sum<T>, Sum<std::uint64_t>>;

/// Each centre's coordinate that an item loads serves all the points in its registers.
template <class T>
AssignFunction<T, Table<float>> narrow_function(Index clusters, Index width, bool reproducible) {
  const int batch = screen_batch(clusters, width);
  const int points_an_item = width * sizeof(T) <= 32 ? 4 : 2;
  return {
      .name = "assign",
      .parameters = fmt::format("points, centres, screen, {}", results),
      .cpu =
          [=](Range rows, Rows<const T> points, Rows<const T> centres, Rows<const float> /*screen*/,
              auto... rest) {
            assign_on_cpu(CpuTask<T>{reproducible, rows, points, centres, rest...});
          },
      .opencl = fmt::format("#define POINTS {}\n#define CENTRES {}\n#define SCREENED {:d}\n{}{}{}",
                            points_an_item, std::max(batch, 1), batch > 0, kernels::prelude,
                            kernels::assign, kernels::screen),
      .elements_per_item = points_an_item,
      .reproducible_grain = 1,
      .overwrites_outputs = true,
      .fixed_case = &fixed_case<T>(Search::screen),
  };
}

template <class T>
AssignFunction<T, Table<T>, Table<std::uint64_t>> shortlist_function(Index clusters,
                                                                     bool reproducible) {
  // The first CPU task makes this, so a pass that is left to devices does not pay for it.
  struct ForTheCpu {
    std::once_flag once;
    std::optional<ListedCentres<T>> listed;
  };
  const auto shared = std::make_shared<ForTheCpu>();
  const ListFormat format(clusters);
  constexpr int points_an_item = 2;
  return {
      .name = "assign",
      .parameters = fmt::format("points, centres, frame, lists, {}", results),
      .cpu =
          [=](Range rows, Rows<const T> points, Rows<const T> centres, Rows<const T> frame,
              Rows<const std::uint64_t> lists, auto... rest) {
            std::call_once(shared->once, [&] { shared->listed.emplace(centres, frame, lists); });
            assign_on_cpu(
                CpuTask<T>{reproducible, rows, points, centres, rest..., &*shared->listed});
          },
      .opencl = fmt::format("#define POINTS {}\n#define CENTRES 1\n#define LABEL_BITS {}\n"
                            "#define LABELS_A_WORD {}\n{}{}{}",
                            points_an_item, format.label_bits, format.labels_a_word,
                            kernels::prelude, kernels::assign, kernels::shortlists),
      .elements_per_item = points_an_item,
      .reproducible_grain = 1,
      .overwrites_outputs = true,
      .fixed_case = &fixed_case<T>(Search::shortlists),
  };
}

template <class T>
AssignFunction<T, Table<float>, Table<T>, Table<T>, T, float, float> wide_function(
    Index clusters, bool reproducible) {
  return {
      .name = "assign_wide",
      .parameters = fmt::format(
          "points, centres, scores, coordinates, origin, scale, radius, min_square, {}", results),
      .cpu =
          [=](Range rows, Rows<const T> points, Rows<const T> centres, Rows<const float> scores,
              Rows<const T> /*coordinates*/, Rows<const T> origin, T scale, float radius,
              float min_square, auto... rest) {
            assign_by_product(CpuTask<T>{reproducible, rows, points, centres, rest...},
                              {scores, origin.values, scale, radius, min_square});
          },
      .opencl = fmt::format("#define CENTRE_TILES {}\n{}{}",
                            tuned::ceil_div(std::min(clusters, panel_centres), 8), kernels::prelude,
                            kernels::product),
      .group_size = tuned::group_size,
      .scratch_bytes = 2 * panel_centres * 80 + 16,
      .registers = 128,
      .reproducible_grain = 1,
      .overwrites_outputs = true,
      .least_group_size = tuned::least_group_size,
      .scratch_bytes_an_item = 52,
      .fixed_case = &fixed_case<T>(Search::product),
  };
}

/// A product pads the centres to 128, which for a few very wide points is far more than the table.
bool is_few_and_wide(Index rows, Index clusters, Index width) {
  return rows * clusters <= 256 && width >= 1024;
}

SCFREE_FUNCTION(assign_directly,
                (In<real> point, Table<real> centres, Out<int> labels, Out<real> distances,
                 Sum<real> offsets, Sum<int> sizes, Sum<real> sse, Sum<ulong> fingerprint),
                {
                  real least = INFINITY;
                  int nearest = 0;
                  for (int c = 0; c < rows(centres); ++c) {
                    real square = 0;
                    for (int j = 0; j < columns(point); ++j) {
                      const real gap = point[j] - at(centres, c, j);
                      square += gap * gap;
                    }
                    nearest = select(square < least, c, nearest);
                    least = min(least, square);
                  }
                  for (int j = 0; j < columns(point); ++j)
                    emit(offsets, (long)nearest * columns(point) + j,
                         point[j] - at(centres, nearest, j));
                  emit(sizes, nearest, 1);
                  emit(sse, 0, least);
                  emit(fingerprint, 0, label_hash((ulong)element, (ulong)nearest));
                  if (columns(labels) > 0) labels[0] = nearest;
                  if (columns(distances) > 0) distances[0] = least;
                });

}  // namespace

template <class T>
Assignment assign(Runtime& runtime, const Array<T>& points, std::span<const T> centres,
                  PointOutputs<T> outputs) {
  const Index width = points.columns();
  Array<T> table(runtime, std::ssize(centres) / width, width);
  std::ranges::copy(centres, table.write().begin());
  Array<int> no_labels(runtime, points.rows(), 0);
  Array<T> no_distances(runtime, points.rows(), 0);

  Assignment assignment{.offsets = std::vector<double>(centres.size()),
                        .sizes = std::vector<Index>(table.rows())};
  const auto run = [&](const auto& function, const auto&... shortcut) {
    reduce(runtime, function, points.rows(), points, table, shortcut...,
           outputs.labels != nullptr ? *outputs.labels : no_labels,
           outputs.squared_distances != nullptr ? *outputs.squared_distances : no_distances,
           assignment.offsets, assignment.sizes, assignment.sse, assignment.fingerprint);
  };
  if (const auto shortlists = make_shortlists(runtime, centres, width, points.rows())) {
    run(shortlist_function<T>(table.rows(), runtime.reproducible()), shortlists->frame,
        shortlists->lists);
  } else if (width <= widest_in_registers) {
    run(narrow_function<T>(table.rows(), width, runtime.reproducible()),
        make_screen(runtime, centres, width));
  } else if (is_few_and_wide(points.rows(), table.rows(), width)) {
    run(assign_directly);
  } else {
    const Panels<T> panels = make_panels(runtime, centres, width);
    run(wide_function<T>(table.rows(), runtime.reproducible()), panels.scores, panels.coordinates,
        panels.origin, panels.scale, panels.radius, panels.min_square);
  }
  if (!std::isfinite(assignment.sse)) throw_overflow<T>();
  return assignment;
}

template Assignment assign(Runtime&, const Array<float>&, std::span<const float>,
                           PointOutputs<float>);
template Assignment assign(Runtime&, const Array<double>&, std::span<const double>,
                           PointOutputs<double>);

}  // namespace scfree::kmeans
