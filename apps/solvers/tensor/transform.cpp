#include "solvers/tensor/transform.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include <scfree/error.hpp>

#include "solvers/tensor/fixed_case.hpp"
#include "solvers/tensor/transform_cpu.hpp"
#include "tensor_kernels.hpp"

namespace scfree::tensor {
namespace {

constexpr int max_edge = 200;
constexpr Index max_tensors = std::numeric_limits<decltype(Term::tensor)>::max();
/// The local memory that OpenCL's full profile promises, and the most that is worth asking for.
constexpr Index sure_local_bytes = Index{31} << 10;
constexpr Index max_local_bytes = Index{224} << 10;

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

/// The most slices that fit `max_local_bytes` and divide the edge about evenly.
Index best_chunk(const Shape& shape, const Layout& layout) {
  const Index most = max_local_bytes / layout.bytes(1);
  if (most == 0) return 0;
  const Index chunks = (shape.edge + most - 1) / most;
  return (shape.edge + chunks - 1) / chunks;
}

Shape checked(const Shape& shape) {
  if (shape.dimensions < 3 || shape.dimensions > max_dimensions || shape.edge < 1 ||
      shape.edge > max_edge || shape.max_terms < 1) {
    throw InputError(fmt::format(
        "a transform needs 3 or 4 dimensions, an edge from 1 to {} and a term or more, not {}, {} "
        "and {}",
        max_edge, shape.dimensions, shape.edge, shape.max_terms));
  }
  return shape;
}

auto make_kind(Batcher& batcher, const Shape& shape) {
  using Values = Rows<const double>;
  const Layout layout(shape);
  const bool always_fits = layout.bytes(1) <= sure_local_bytes;
  const BlockFunction<In<Term>, Table<double>, Table<double>, Out<double>, Out<double>> function{
      .name = "transform",
      .parameters = "terms, tensors, factors, result, workspace",
      .cpu =
          [shape](Range /*task*/, Rows<const Term> terms, Values tensors, Values factors,
                  Rows<double> result, Rows<double> /*workspace*/) {
            transform_on_cpu(shape, std::span(terms[0], terms.columns), tensors[0], factors[0],
                             result[0]);
          },
      .opencl = fmt::format(
          "#define DIMENSIONS {}\n#define EDGE {}\n#define MOST_RANK {}\n"
          "#define ROW {}\n#define SLICE {}\n#define RANKS_ARE_OPTIONAL {:d}\n#line 1\n{}",
          shape.dimensions, shape.edge, max_rank(shape.edge), layout.row, layout.slice,
          shape.ranks_are_optional, kernels::transform),
      .group_size = shape.size() <= 2048 ? 128 : 256,
      .scratch_bytes = always_fits ? layout.bytes(1) : 0,
      .most_scratch_bytes = layout.bytes(best_chunk(shape, layout)),
      .overwrites_outputs = true,
      .least_group_size = 32,
      .fixed_case = &fixed_case,
  };
  return task_kind(batcher, function, Columns{shape.max_terms}, Columns{shape.size()},
                   Columns{factor_columns(shape.edge)}, Columns{shape.size()},
                   Columns{always_fits ? 0 : 2 * layout.slice});
}

}  // namespace

Transform::Transform(Batcher& batcher, const Shape& shape)
    : shape_(checked(shape)), kind_(make_kind(batcher, shape)) {}

Transform::Bounds Transform::bounds_of(const Shared<double>& tensors,
                                       const Factors& factors) const {
  if (factors.edge() != shape_.edge) {
    throw InputError(fmt::format("this transform takes factors of edge {}, not {}", shape_.edge,
                                 factors.edge()));
  }
  const Index count = std::ssize(tensors.read()) / shape_.size();
  if (count > max_tensors)
    throw InputError(
        fmt::format("a transform takes at most {} tensors, not {}", max_tensors, count));
  return {static_cast<int>(count), 1 << shape_.dimensions, factors.count(), max_rank(shape_.edge)};
}

void Transform::Bounds::check(std::span<const Term> terms) const {
  const auto below = [](unsigned number, unsigned count) { return number < count; };
  for (const Term& term : terms) {
    if (term.weight == 0) return;
    bool fits = below(term.tensor, tensors) && below(term.corner, corners + 1);
    for (int axis = 0; axis < max_dimensions; ++axis)
      fits &= below(term.factors[axis], factors) && term.ranks[axis] <= max_rank;
    if (fits) continue;
    throw InputError(
        fmt::format("term {} is out of range: there are {} tensors of {} corners, and {} factors "
                    "with ranks up to {}",
                    &term - terms.data(), tensors, corners, factors, max_rank));
  }
}

}  // namespace scfree::tensor
