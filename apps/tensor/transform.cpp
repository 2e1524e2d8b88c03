#include "tensor/transform.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include <scfree/error.hpp>

#include "tensor/transform_cpu.hpp"
#include "tensor_kernels.hpp"

namespace scfree::tensor {
namespace {

constexpr int most_edge = 200;
/// The local memory that every device has, and the most that is worth asking for.
constexpr Index sure_local_bytes = Index{31} << 10;
constexpr Index most_local_bytes = Index{224} << 10;

/// How a group lays out a tensor. With these strides the values that a team reads at once are in
/// different banks.
struct Layout {
  explicit Layout(const Shape& shape)
      : row(shape.dimensions == 3 ? padded(shape.edge) : shape.edge),
        slice(padded(row * shape.edge * (shape.dimensions == 3 ? 1 : shape.edge))) {}

  static Index padded(Index count) { return (count + 3) / 8 * 8 + 4; }
  /// For `slices` of the product and of the sum.
  Index bytes(Index slices) const { return 2 * slices * slice * Index{sizeof(double)}; }

  Index row;
  Index slice;
};

/// The most slices that fit `most_local_bytes` and divide the edge about evenly.
Index best_chunk(const Shape& shape, const Layout& layout) {
  const Index most = most_local_bytes / layout.bytes(1);
  if (most == 0) return 0;
  const Index chunks = (shape.edge + most - 1) / most;
  return (shape.edge + chunks - 1) / chunks;
}

const Shape& checked(const Shape& shape) {
  if (shape.dimensions < 3 || shape.dimensions > most_dimensions || shape.edge < 1 ||
      shape.edge > most_edge || shape.most_terms < 1) {
    throw InputError(fmt::format(
        "a transform needs 3 or 4 dimensions, an edge from 1 to {} and a term or more, not {}, {} "
        "and {}",
        most_edge, shape.dimensions, shape.edge, shape.most_terms));
  }
  return shape;
}

auto make_kind(Batcher& batcher, const Shape& shape) {
  using Values = Rows<const double>;
  const Layout layout(shape);
  const bool always_fits = layout.bytes(1) <= sure_local_bytes;
  const BlockFunction<In<Term>, Table<double>, Table<double>, Table<double>, Table<double>,
                      Table<double>, Out<double>, Out<double>>
      function{
          .name = "transform",
          .parameters = "terms, tensor, first, second, third, fourth, result, workspace",
          .cpu =
              [shape](Range /*task*/, Rows<const Term> terms, Values tensor, Values first,
                      Values second, Values third, Values fourth, Rows<double> result,
                      Rows<double> /*workspace*/) {
                transform_on_cpu(shape, std::span(terms[0], terms.columns), tensor[0],
                                 {first[0], second[0], third[0], fourth[0]}, result[0]);
              },
          .opencl = fmt::format("#define DIMENSIONS {}\n#define EDGE {}\n#define MOST_RANK {}\n"
                                "#define ROW {}\n#define SLICE {}\n#line 1\n{}",
                                shape.dimensions, shape.edge, most_rank(shape.edge), layout.row,
                                layout.slice, kernels::transform),
          .group_size = shape.size() <= 2048 ? 128 : 256,
          .scratch_bytes = always_fits ? layout.bytes(1) : 0,
          .most_scratch_bytes = layout.bytes(best_chunk(shape, layout)),
      };
  const Columns factor{factor_columns(shape.edge)};
  return task_kind(batcher, function, Columns{shape.most_terms}, Columns{shape.size()}, factor,
                   factor, factor, factor, Columns{shape.size()},
                   Columns{always_fits ? 0 : 2 * layout.slice});
}

}  // namespace

Transform::Transform(Batcher& batcher, const Shape& shape)
    : shape_(checked(shape)), kind_(make_kind(batcher, shape)) {}

int Transform::check(const Shared<double>& tensor, std::span<const Factors* const> axes) const {
  const auto fits = [&](const Factors* axis) { return axis->edge() == shape_.edge; };
  if (std::ssize(tensor.values()) != shape_.size() || std::ssize(axes) != shape_.dimensions ||
      !std::ranges::all_of(axes, fits)) {
    throw InputError(fmt::format(
        "this transform takes a tensor of {} values, and factors of edge {} for each of {} axes",
        shape_.size(), shape_.edge, shape_.dimensions));
  }
  return std::ranges::min(axes, {}, &Factors::count)->count();
}

void Transform::check(std::span<const Term> terms, int factors, int edge) {
  for (const Term& term : terms) {
    if (term.weight == 0) return;
    if (term.factor < 0 || term.factor >= factors ||
        std::ranges::max(term.ranks) > most_rank(edge)) {
      throw InputError(
          fmt::format("a term names factor {} at rank {}, but there are {}, with ranks up to {}",
                      term.factor, std::ranges::max(term.ranks), factors, most_rank(edge)));
    }
  }
}

}  // namespace scfree::tensor
