#include "solvers/tensor/product_cpu.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "solvers/tuned/highway.hpp"
#include "solvers/tuned/sizes.hpp"

#define HWY_TARGET_INCLUDE "solvers/tensor/product_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace scfree::tensor::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Reals = hn::ScalableTag<double>;
using Vector = hn::Vec<Reals>;
constexpr Index lanes = hn::MaxLanes(Reals{});
constexpr Index registers = HWY_MAX_BYTES >= 64 || HWY_ARCH_ARM_A64 ? 32 : 16;
constexpr Index max_vectors = registers == 32 ? 5 : 3;

/// The registers hold a tile's sums, a row of `right`, and one number of `left`. The addresses of
/// more than 6 rows do not fit in the integer registers.
constexpr Index max_rows(Index vectors) {
  return std::min<Index>(6, (registers - 1 - vectors) / vectors);
}

/// Calls `visit(sum, place)` for each of a tile's sums. A running address needs one register.
template <class Sums, class Visit>
HWY_INLINE void for_places(Sums& sums, const Product::Out& layout, double* out,
                           const Visit& visit) {
  SCFREE_UNROLL for (auto& row : sums) {
    SCFREE_UNROLL for (std::size_t v = 0; v < row.size(); ++v) {
      visit(row[v], out + v * layout.vector_stride);
    }
    out += layout.row_stride;
  }
}

template <Index Rows, Index Vectors>
HWY_INLINE void multiply_tile(const Product& product, const double* left, const double* right,
                              double* out) {
  std::array<std::array<Vector, Vectors>, Rows> sums;
  if (product.add) {
    for_places(sums, product.out, out,
               [](Vector& sum, const double* place) HWY_ATTR { sum = hn::Load(Reals{}, place); });
  } else {
    SCFREE_UNROLL for (auto& row : sums) row.fill(hn::Zero(Reals{}));
  }
  Index remaining = product.depth;
  do {
    std::array<Vector, Vectors> factors;
    SCFREE_UNROLL for (Index v = 0; v < Vectors; ++v) {
      factors[v] = hn::Load(Reals{}, right + v * lanes);
    }
    SCFREE_UNROLL for (Index row = 0; row < Rows; ++row) {
      const Vector factor = hn::Set(Reals{}, left[row * product.left.row_stride]);
      SCFREE_UNROLL for (Index v = 0; v < Vectors; ++v) {
        sums[row][v] = hn::MulAdd(factor, factors[v], sums[row][v]);
      }
    }
    left += product.left.depth_stride;
    right += product.right.depth_stride;
  } while (--remaining > 0);
  for_places(sums, product.out, out,
             [](Vector sum, double* place) HWY_ATTR { hn::Store(sum, Reals{}, place); });
}

/// The part of a product that tiles of one size cover.
template <Index Rows, Index Vectors>
void multiply_tiles(const Product& given, Range rows, Range vectors) {
  // A store of a vector may alias anything, and the strides would be read again after each.
  const Product product = given;
  const auto& [left, right, out] = std::tie(product.left, product.right, product.out);
  for (Index batch = 0; batch < product.batches; ++batch) {
    for (Index v = vectors.begin; v < vectors.end; v += Vectors) {
      for (Index row = rows.begin; row < rows.end; row += Rows) {
        multiply_tile<Rows, Vectors>(
            product, left.values + batch * left.batch_stride + row * left.row_stride,
            right.values + batch * right.batch_stride + v * lanes,
            out.values + batch * out.batch_stride + row * out.row_stride + v * out.vector_stride);
      }
    }
  }
}

/// Cuts a length into the fewest tiles, of which those before `middle` have `size`, and the others
/// one less. Even tiles avoid a thin last one, whose few sums would wait for each other.
struct Cut {
  HWY_INLINE Cut(Index length, Index most) : size(most) {
    const Index tiles = tuned::ceil_div(length, most);
    while ((size - 1) * tiles >= length) --size;
    middle = (length - (size - 1) * tiles) * size;
  }

  Index size;
  Index middle;
};

template <Index Vectors>
void multiply_columns(const Product& product, Range vectors) {
  static constexpr auto by_rows = []<Index... Less>(std::integer_sequence<Index, Less...>) {
    return std::array{&multiply_tiles<Less + 1, Vectors>...};
  }
  (std::make_integer_sequence<Index, max_rows(Vectors)>{});
  const Cut cut(product.rows, max_rows(Vectors));
  by_rows[cut.size - 1](product, {0, cut.middle}, vectors);
  if (cut.middle < product.rows)
    by_rows[cut.size - 2](product, {cut.middle, product.rows}, vectors);
}

void multiply(const Product& product) {
  static constexpr auto by_vectors = []<Index... Less>(std::integer_sequence<Index, Less...>) {
    return std::array{&multiply_columns<Less + 1>...};
  }
  (std::make_integer_sequence<Index, max_vectors>{});
  const Cut cut(product.vectors, max_vectors);
  by_vectors[cut.size - 1](product, {0, cut.middle});
  if (cut.middle < product.vectors)
    by_vectors[cut.size - 2](product, {cut.middle, product.vectors});
}

/// The last vector overlaps the one before, so that nothing past the row is touched.
HWY_INLINE void copy_row(const double* from, Index count, double scale, double* to) {
  if (count < lanes) {
    SCFREE_UNROLL for (Index i = 0; i < lanes - 1; ++i) {
      if (i < count) to[i] = scale * from[i];
    }
    return;
  }
  const Vector scales = hn::Set(Reals{}, scale);
  const Index last = count - lanes;
  for (Index i = 0; i < last; i += lanes)
    hn::StoreU(hn::Mul(scales, hn::LoadU(Reals{}, from + i)), Reals{}, to + i);
  hn::StoreU(hn::Mul(scales, hn::LoadU(Reals{}, from + last)), Reals{}, to + last);
}

void pad(const MatrixView& matrix, double scale, double* to, Index pitch) {
  const auto [from, rows, columns, from_pitch] = matrix;
  if (columns == lanes) {
    const Vector scales = hn::Set(Reals{}, scale);
    for (Index row = 0; row < rows; ++row)
      hn::Store(hn::Mul(scales, hn::LoadU(Reals{}, from + row * from_pitch)), Reals{},
                to + row * pitch);
    return;
  }
  const Index last_vector = tuned::round_up(columns, lanes) - lanes;
  for (Index row = 0; row < rows; ++row) {
    hn::Store(hn::Zero(Reals{}), Reals{}, to + row * pitch + last_vector);
    copy_row(from + row * from_pitch, columns, scale, to + row * pitch);
  }
}

void unpad(const MatrixView& matrix, double* to) {
  const auto [from, rows, columns, pitch] = matrix;
  for (Index row = 0; row < rows; ++row)
    copy_row(from + row * pitch, columns, 1, to + row * columns);
}

VectorUnit vector_unit() { return {lanes, max_vectors, &multiply, &pad, &unpad}; }

}  // namespace scfree::tensor::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scfree::tensor {

HWY_EXPORT(vector_unit);

VectorUnit best_vector_unit() { return HWY_DYNAMIC_DISPATCH(vector_unit)(); }

}  // namespace scfree::tensor
#endif
