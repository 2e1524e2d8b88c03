// Writes the IR for one row's work, on small matrices that exist only as rules for their elements.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ir/statement.hpp"
#include "matlab/shape.hpp"

namespace scfree::translate::matlab {

/// C++ for some values, of which any one that is single makes a result single.
using Singles = std::set<std::string>;

struct Matrix {
  Shape shape;
  /// By row and column from 0; later pages continue the columns. It may write statements.
  std::function<Expr(const Expr& row, const Expr& column)> at;
  bool is_logical = false;
  bool is_cheap = false;  ///< Whether `at` writes nothing, and costs little to repeat.
  Singles singles{};
  /// If its elements are known to be whole numbers from `begin` to `end`, which is included.
  std::optional<Interval> range{};

  Expr first() const { return at(integer(0), integer(0)); }
};

using Matrices = std::vector<Matrix>;

/// What the host checks before a loop. If it fails, the function starts again serially.
struct Assumption {
  Expr condition;
  int line;
};

/// The operation is valid MATLAB, but no row can do it.
class Unsupported : public Refusal {
 public:
  using Refusal::Refusal;
};

/// What all loops of a function share.
struct Loops {
  Symbols* symbols;
  Sizes* sizes;
  Type real;
  const Variable* row;  ///< The index along the split dimension.
  const Array* fault;   ///< Takes the line of a value that only the serial function can handle.
  Singles arguments{};
  Expr first_row{};  ///< This rank's rows start here,
  Expr end_row{};    ///< and end before this.
};

class RowWriter {
 public:
  RowWriter(const Loops& shared, Origin place) : loops(shared), origin(std::move(place)) {}

  void add(Statement statement) { block.push_back(std::move(statement)); }
  Block block_of(const std::function<void()>& write);
  void when(const Expr& condition, const std::function<void()>& write);
  /// Writes a loop from 0 up to `count`.
  void each(const Size& count, const std::function<void(const Expr& index)>& write);
  void each(const Shape& shape,
            const std::function<void(const Expr& row, const Expr& column)>& write);

  Expr size(const Size& count) const { return loops.sizes->expression(count); }
  Expr variable(std::string name, const Expr& value);
  Expr number(double value) const { return real(value, loops.real); }
  /// As a floating value.
  Expr floating(const Expr& value) const {
    return is_floating(value->type) ? value : convert(value, loops.real);
  }

  /// Whether any of `singles` may be single when the function runs, as an integer.
  Expr is_single(const Singles& singles) const;
  /// Room for a matrix; its elements can be assigned to.
  Matrix storage(const std::string& name, const Shape& shape, Type type);
  /// `matrix`, computed now unless it is cheap.
  Matrix settled(const Matrix& matrix, const std::string& name = "part");
  /// Through a copy if `value` reads other elements of `target`.
  void store(const Matrix& target, const Matrix& value);

  /// The size that both must have. Refuses if they cannot.
  Size common(const Size& a, const Size& b, const std::string& problem);
  void assume(const Expr& condition);
  void assume_at_least(const Size& size, const Size& least);
  /// For use within `at`: notes a fault if its condition holds in a row that counts.
  std::function<void(const Expr& condition)> fault_noter();
  /// `matrix` for use as true or false. A NaN is neither, and is a fault.
  Matrix tested(Matrix matrix);

  template <class... Values>
  [[noreturn]] void unsupported(fmt::format_string<Values...> reason, Values&&... values) const {
    throw Unsupported(origin, fmt::format(reason, std::forward<Values>(values)...));
  }

  Loops loops;
  Origin origin;
  Block block;
  std::vector<Assumption> assumptions;
  Expr guard;  ///< If only some rows count.
  bool may_fault = false;
  bool has_loop = false;
};

Matrix scalar(const Expr& value);
/// Whether `value` is one of 1, 2, ... `last`.
Expr is_whole_up_to(const Expr& value, const Expr& last);
/// The elements of `array`, by columns, from the value `first` on.
Matrix matrix_in(const Array* array, Type type, const Shape& shape, const Sizes& sizes,
                 const Expr& first);

}  // namespace scfree::translate::matlab
