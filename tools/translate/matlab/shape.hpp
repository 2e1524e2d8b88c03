// Shapes, as polynomials in the sizes that the running function knows.
#pragma once

#include <set>
#include <string>

#include "analysis/algebra.hpp"

namespace scfree::translate::matlab {

using Size = Polynomial;

/// Of an array that has no split dimension.
constexpr int no_axis = -1;

struct Shape {
  Size rows = 1;
  Size columns = 1;
  Size pages = 1;

  /// Axis 0 is MATLAB's dimension 1.
  Size& operator[](int axis) { return axis == 0 ? rows : axis == 1 ? columns : pages; }
  const Size& operator[](int axis) const { return axis == 0 ? rows : axis == 1 ? columns : pages; }
  Size count() const { return rows * columns * pages; }
  bool is_scalar() const { return count() == 1; }
  bool is_vector() const { return pages == 1 && (rows == 1 || columns == 1); }
  Shape with(int axis, const Size& size) const;
  bool operator==(const Shape&) const = default;
};

class Sizes {
 public:
  explicit Sizes(Symbols& symbols) : symbols_(&symbols), algebra_(symbols, {}) {}

  /// `value` is C++ for it. A *firm* size is one of the signature: two of them are taken to differ.
  Size symbol(std::string name, std::string value, bool is_firm, Type type = Type::i32);
  /// Whether the signature rules out that the two are equal.
  bool differ(const Size& a, const Size& b) const;
  bool is_firm(const Size& size) const;

  Expr expression(const Size& size, Type type = Type::i32) const {
    return algebra_.expression_of(size, type);
  }
  /// For a person.
  std::string text(const Size& size) const;
  std::string text(const Shape& shape) const;
  /// As C++.
  std::string host(const Size& size) const;
  /// A guess, to compare costs by.
  double estimate(const Size& size) const;

  Size split;

  /// The first that is the split dimension, or `no_axis`.
  int split_axis(const Shape& shape) const {
    return shape.rows == split ? 0 : shape.columns == split ? 1 : no_axis;
  }
  bool has_split(const Size& size) const { return size.has(split.terms().begin()->first[0]); }

 private:
  Symbols* symbols_;
  Algebra algebra_;
  std::set<const Variable*> firm_;
};

}  // namespace scfree::translate::matlab
