// The small matrix products that the CPU's transform is made of.
#pragma once

#include <scfree/range.hpp>

namespace scfree::tensor {

/// out(row, vector) = Σ left(row, k) · right(k, vector) over k below `depth`, for each of
/// `batches`. `left` has numbers, and the other two have aligned vectors. Strides count numbers.
struct Product {
  struct Left {
    const double* values;
    Index row_stride;
    Index depth_stride;
    Index batch_stride = 0;
  };
  /// The vectors of a row are adjacent.
  struct Right {
    const double* values;
    Index depth_stride;
    Index batch_stride = 0;
  };
  struct Out {
    double* values;
    Index row_stride;
    Index vector_stride;
    Index batch_stride = 0;
  };

  Index batches = 1;
  Index rows;
  Index vectors;
  Index depth;
  Left left;
  Right right;
  Out out;
  bool add = false;  ///< To what `out` holds.
};

/// A matrix whose rows start `pitch` numbers apart.
struct MatrixView {
  const double* values;
  Index rows;
  Index columns;
  Index pitch;
};

/// The routines for one instruction set.
struct VectorUnit {
  Index lanes;
  /// The most vectors of a row that `multiply` works on at once.
  Index tile_vectors;
  void (*multiply)(const Product& product);
  /// Copies `scale` times the matrix to rows of whole, aligned vectors, filled up with zeros.
  void (*pad)(const MatrixView& matrix, double scale, double* to, Index pitch);
  /// Copies the matrix to adjacent rows.
  void (*unpad)(const MatrixView& matrix, double* to);
};

/// The widest that this processor has.
VectorUnit best_vector_unit();

}  // namespace scfree::tensor
