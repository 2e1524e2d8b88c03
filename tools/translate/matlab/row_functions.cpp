#include "matlab/row_functions.hpp"

#include <algorithm>
#include <limits>

namespace scfree::translate::matlab {
namespace {

void require_flat(const RowWriter& writer, const Matrix& matrix) {
  if (matrix.shape.pages != 1)
    writer.unsupported("an array of 3 dimensions must be cut to a matrix here, as A(:, :, j)");
}

/// `matrix` by its place along `axis`, and across it.
Expr along(const Matrix& matrix, int axis, const Expr& place, const Expr& across) {
  return axis == 0 ? matrix.at(place, across) : matrix.at(across, place);
}

/// Folds `term` over `count` places.
Expr folded(RowWriter& writer, Op op, const Size& count,
            const std::function<Expr(const Expr&)>& term) {
  const bool is_logical = op == Op::logical_and || op == Op::logical_or;
  Expr total;
  Block loop = writer.block_of([&] {
    writer.each(count, [&](const Expr& place) {
      const Expr next = is_logical ? term(place) : writer.floating(term(place));
      total = read(writer.loops.symbols->hidden("total", is_logical ? Type::i32 : next->type));
      writer.add(assign(writer.origin, total, binary(op, total, next)));
    });
  });
  writer.add(assign(writer.origin, total, integer(op == Op::add || op == Op::logical_or ? 0 : 1)));
  append(writer.block, std::move(loop));
  return total;
}

/// NaN is passed over, unless there is nothing else.
Matrices extremes(RowWriter& writer, bool is_least, const Matrix& matrix, int axis) {
  writer.assume_at_least(matrix.shape[axis], 1);
  const Shape shape = matrix.shape.with(axis, 1);
  Matrices results{writer.storage(is_least ? "least" : "greatest", shape, writer.loops.real),
                   writer.storage("place", shape, writer.loops.real)};
  writer.each(shape[1 - axis], [&](const Expr& across) {
    const Expr best = along(results[0], axis, integer(0), across);
    const Expr place = along(results[1], axis, integer(0), across);
    writer.add(
        assign(writer.origin, best, writer.number(std::numeric_limits<double>::quiet_NaN())));
    writer.add(assign(writer.origin, place, integer(1)));
    writer.each(matrix.shape[axis], [&](const Expr& next) {
      const Expr value =
          writer.variable("value", convert(along(matrix, axis, next, across), best->type));
      const Expr is_no_better = binary(is_least ? Op::greater_equal : Op::less_equal, value, best);
      // Two choices by comparisons, which lanes make without a mask between them.
      const Expr rival = writer.variable("rival", choose(is_no_better, best, value));
      const Expr own = writer.variable(
          "own",
          choose(is_no_better, place, convert(binary(Op::add, next, integer(1)), place->type)));
      const Expr is_number = binary(Op::equal, value, value);
      writer.add(assign(writer.origin, place, choose(is_number, own, place)));
      writer.add(assign(writer.origin, best, choose(is_number, rival, best)));
    });
  });
  results[0].is_logical = matrix.is_logical;
  results[0].singles = matrix.singles;
  results[1].range = {1, matrix.shape[axis]};
  return results;
}

/// From a subscript's values to places from 0, which are in range whatever the values are.
Matrix places_of(RowWriter& writer, const std::optional<Matrix>& subscript, const Size& extent) {
  if (!subscript) return {{extent}, [](const Expr& row, const Expr&) { return row; }};
  if (subscript->is_logical)
    writer.unsupported("a mask can select only along the split dimension here");
  Matrix places = *subscript;
  if (subscript->range) {
    writer.assume_at_least(subscript->range->begin, 1);
    writer.assume_at_least(extent, subscript->range->end);
    places = subscript->is_cheap || subscript->shape.is_scalar() ? places : writer.settled(places);
    places.at = [at = places.at](const Expr& row, const Expr& column) {
      return binary(Op::subtract, convert(at(row, column), Type::i32), integer(1));
    };
    return subscript->shape.is_scalar() ? scalar(places.first()) : places;
  }
  writer.assume_at_least(extent, 1);
  const Matrix values = writer.settled(*subscript, "subscript");
  const auto is_valid = [last = writer.size(extent)](const Expr& value) {
    return is_whole_up_to(value, last);
  };
  const auto note_fault = writer.fault_noter();
  writer.each(values.shape, [&](const Expr& row, const Expr& column) {
    note_fault(unary(Op::logical_not, is_valid(values.at(row, column))));
  });
  places.at = [=](const Expr& row, const Expr& column) {
    const Expr value = values.at(row, column);
    return binary(Op::subtract, convert(choose(is_valid(value), value, integer(1)), Type::i32),
                  integer(1));
  };
  return places;
}

/// The element at `place` in the order of the columns.
Expr linear(const RowWriter& writer, const Matrix& matrix, const Expr& place) {
  if (matrix.shape.rows == 1) return matrix.at(integer(0), place);
  if (matrix.shape.columns * matrix.shape.pages == 1) return matrix.at(place, integer(0));
  const Expr rows = writer.size(matrix.shape.rows);
  return matrix.at(binary(Op::remainder, place, rows), binary(Op::divide, place, rows));
}

Matrix view_of(const Matrix& matrix, const Shape& shape,
               std::function<Expr(const Expr&, const Expr&)> at) {
  Matrix view = matrix;
  view.shape = shape;
  view.at = std::move(at);
  return view;
}

/// Of the elements times `scale`, if there is one.
Expr sum_of_squares(RowWriter& writer, const Matrix& matrix, const Expr& scale = nullptr) {
  const Shape& shape = matrix.shape;
  return folded(writer, Op::add, shape.columns * shape.pages, [&](const Expr& column) {
    const auto square = [&](const Expr& row) {
      const Expr element = writer.floating(matrix.at(row, column));
      const Expr value =
          writer.variable("value", scale ? binary(Op::multiply, element, scale) : element);
      return binary(Op::multiply, value, value);
    };
    return shape.rows == 1 ? square(integer(0)) : folded(writer, Op::add, shape.rows, square);
  });
}

/// The test of whether the sum of squares `sum` must be made again, with a scale.
Expr needs_scale(const RowWriter& writer, const Expr& sum) {
  const double limit = norm_scale(writer.loops.real);
  return binary(Op::logical_or, binary(Op::less, sum, writer.number(1 / limit)),
                binary(Op::greater, sum, writer.number(limit)));
}

Expr is_small(const Expr& sum) { return binary(Op::less, sum, integer(1)); }

Expr scale_for(RowWriter& writer, const Expr& sum) {
  const double limit = norm_scale(writer.loops.real);
  return writer.variable("scale",
                         choose(is_small(sum), writer.number(limit), writer.number(1 / limit)));
}

}  // namespace

Expr is_nonzero_number(const Expr& value) {
  return is_floating(value->type)
             ? binary(Op::greater, call("abs", value->type, {value}), integer(0))
             : convert(value, Type::truth);
}

Matrix two_norm(RowWriter& writer, const Matrix& matrix) {
  const Expr sum = sum_of_squares(writer, matrix);
  const auto root_of = [](const Expr& value) { return call("sqrt", value->type, {value}); };
  const Expr norm = writer.variable("norm", root_of(sum));
  writer.when(needs_scale(writer, sum), [&] {
    const Expr scale = scale_for(writer, sum);
    const Expr scaled = sum_of_squares(writer, matrix, scale);
    writer.add(assign(writer.origin, norm, binary(Op::divide, root_of(scaled), scale)));
  });
  Matrix result = scalar(norm);
  result.singles = matrix.singles;
  return result;
}

void add_squares(RowWriter& writer, const Matrix& matrix, const Matrix& totals) {
  const auto add_to = [&](int place, const Expr& value) {
    const Expr total = totals.at(integer(place), integer(0));
    writer.add(assign(writer.origin, total, binary(Op::add, total, value)));
  };
  const Expr sum = sum_of_squares(writer, matrix);
  const Expr is_scaled = writer.variable("is_scaled", needs_scale(writer, sum));
  add_to(0, choose(is_scaled, integer(0), sum));
  writer.when(is_scaled, [&] {
    const Expr scaled = sum_of_squares(writer, matrix, scale_for(writer, sum));
    add_to(1, choose(is_small(sum), scaled, integer(0)));
    add_to(2, choose(is_small(sum), integer(0), scaled));
  });
}

Matrix solved(RowWriter& writer, const Matrix& factors, Factors kind, const Matrix& b) {
  require_flat(writer, b);
  const Size side = writer.common(factors.shape.rows, b.shape.rows, "the shapes do not agree");
  const Expr count = writer.size(side);
  const Matrix given = kind == Factors::lu ? writer.settled(b) : b;
  Matrix x = writer.storage("solution", b.shape.with(0, side), writer.loops.real);
  // Finds the unknown `row` from the right-hand side `start`, and the unknowns from `first` to
  // `end`.
  const auto substitute = [&](const Expr& row, const Expr& column, const Expr& start,
                              const Expr& first, const Expr& end, bool has_pivot) {
    const Expr rest = writer.variable("rest", convert(start, writer.loops.real));
    const Expr known = read(writer.loops.symbols->hidden("known", Type::i32));
    const Expr term = binary(Op::multiply, factors.at(row, known), x.at(known, column));
    Statement loop = count_up(writer.origin, known->variable, end,
                              {assign(writer.origin, rest, binary(Op::subtract, rest, term))});
    loop.value = first;
    writer.add(std::move(loop));
    writer.add(assign(writer.origin, x.at(row, column),
                      has_pivot ? binary(Op::multiply, rest, factors.at(row, row)) : rest));
  };
  const auto forward = [&](const Expr& row, const Expr& column) {
    const Expr from =
        kind == Factors::lu
            ? binary(Op::subtract, convert(factors.at(row, count), Type::i32), integer(1))
            : row;
    substitute(row, column, given.at(from, column), integer(0), row, kind == Factors::lower);
  };
  const auto backward = [&](const Expr& place, const Expr& column) {
    const Expr after = binary(Op::subtract, count, place);
    const Expr row = binary(Op::subtract, after, integer(1));
    substitute(row, column, (kind == Factors::lu ? x : given).at(row, column), after, count, true);
  };
  if (kind != Factors::upper) writer.each(x.shape, forward);
  if (kind != Factors::lower) writer.each(x.shape, backward);
  x.singles = b.singles;
  x.singles.insert(factors.singles.begin(), factors.singles.end());
  return x;
}

Matrix filled(const Shape& shape, const Expr& value) {
  Matrix matrix = scalar(value);
  matrix.shape = shape;
  return matrix;
}

Matrix transposed(RowWriter& writer, const Matrix& matrix) {
  require_flat(writer, matrix);
  return view_of(matrix, {matrix.shape.columns, matrix.shape.rows},
                 [at = matrix.at](const Expr& row, const Expr& column) { return at(column, row); });
}

Matrix product(RowWriter& writer, const Matrix& a, const Matrix& b) {
  require_flat(writer, a);
  require_flat(writer, b);
  const Sizes& sizes = *writer.loops.sizes;
  const Size inner = writer.common(a.shape.columns, b.shape.rows,
                                   fmt::format("a {} matrix cannot be multiplied by a {} one",
                                               sizes.text(a.shape), sizes.text(b.shape)));
  const Matrix left = b.shape.columns == 1 ? a : writer.settled(a);
  const Matrix right = a.shape.rows == 1 ? b : writer.settled(b);
  Matrix result{.shape = {a.shape.rows, b.shape.columns}, .at = {}, .singles = a.singles};
  result.singles.insert(b.singles.begin(), b.singles.end());
  writer.has_loop = writer.has_loop || inner != 1;
  result.at = [&writer, left, right, inner](const Expr& row, const Expr& column) {
    const auto term = [&](const Expr& place) {
      const Expr factor = writer.floating(left.at(row, place));
      return binary(Op::multiply, factor, right.at(place, column));
    };
    return inner == 1 ? term(integer(0)) : folded(writer, Op::add, inner, term);
  };
  return result;
}

Matrices reduced(RowWriter& writer, std::string_view name, const Matrix& matrix, int axis) {
  require_flat(writer, matrix);
  if (name == "min" || name == "max") return extremes(writer, name == "min", matrix, axis);
  const Op op = name == "sum"    ? Op::add
                : name == "prod" ? Op::multiply
                : name == "any"  ? Op::logical_or
                                 : Op::logical_and;
  const bool is_logical = name == "any" || name == "all";
  writer.has_loop = true;
  const auto at = [&writer, op, matrix, axis](const Expr& row, const Expr& column) {
    return folded(writer, op, matrix.shape[axis], [&](const Expr& place) {
      const Expr value = along(matrix, axis, place, axis == 0 ? column : row);
      return op == Op::logical_or ? is_nonzero_number(value) : value;
    });
  };
  return {{.shape = matrix.shape.with(axis, 1),
           .at = at,
           .is_logical = is_logical,
           .singles = is_logical ? Singles{} : matrix.singles}};
}

Matrix joined(RowWriter& writer, const Matrices& parts, int axis) {
  const Sizes& sizes = *writer.loops.sizes;
  Shape shape = parts.front().shape.with(axis, 0);
  for (const Matrix& part : parts) {
    require_flat(writer, part);
    shape[axis] = shape[axis] + part.shape[axis];
    shape[1 - axis] =
        writer.common(shape[1 - axis], part.shape[1 - axis],
                      fmt::format("the shapes {} and {} cannot be joined",
                                  sizes.text(parts.front().shape), sizes.text(part.shape)));
  }
  Matrix whole = writer.storage("joined", shape, writer.loops.real);
  whole.is_logical = std::ranges::all_of(parts, &Matrix::is_logical);
  Size before = 0;
  for (const Matrix& part : parts) {
    writer.store(view_of(whole, part.shape,
                         [&](const Expr& row, const Expr& column) {
                           return along(
                               whole, axis,
                               binary(Op::add, writer.size(before), axis == 0 ? row : column),
                               axis == 0 ? column : row);
                         }),
                 part);
    whole.singles.insert(part.singles.begin(), part.singles.end());
    before = before + part.shape[axis];
  }
  return whole;
}

Matrix repeated(RowWriter& writer, const Matrix& matrix, const Shape& times) {
  require_flat(writer, matrix);
  require_flat(writer, filled(times, integer(0)));
  const Matrix tile = writer.settled(matrix);
  const auto within = [&writer, tile, times](int axis, const Expr& place) {
    if (tile.shape[axis] == 1) return integer(0);
    return times[axis] == 1 ? place : binary(Op::remainder, place, writer.size(tile.shape[axis]));
  };
  return view_of(tile, {matrix.shape.rows * times.rows, matrix.shape.columns * times.columns},
                 [=](const Expr& row, const Expr& column) {
                   return tile.at(within(0, row), within(1, column));
                 });
}

Matrix diagonal(RowWriter& writer, const Matrix& matrix) {
  require_flat(writer, matrix);
  const Size count = matrix.shape.count();
  if (!matrix.shape.is_vector()) {
    if (matrix.shape.rows != matrix.shape.columns)
      writer.unsupported("`diag` takes a vector or a square matrix here");
    return view_of(matrix, {matrix.shape.rows},
                   [matrix](const Expr& row, const Expr&) { return matrix.at(row, row); });
  }
  Matrix square = view_of(
      matrix, {count, count},
      [&writer, vector = writer.settled(matrix)](const Expr& row, const Expr& column) {
        return choose(binary(Op::equal, row, column), linear(writer, vector, row), integer(0));
      });
  square.range.reset();
  return square;
}

Matrix indexed(RowWriter& writer, const Matrix& matrix, const Subscripts& subscripts) {
  const Shape& own = matrix.shape;
  if (subscripts.empty()) return matrix;
  if (subscripts.size() == 1) {
    const Matrix places = places_of(writer, subscripts[0], own.count());
    Shape shape = places.shape;
    // A vector keeps its own direction.
    const bool keeps = subscripts[0] && own.is_vector() && !own.is_scalar() && shape.is_vector();
    if (keeps) shape = Shape{}.with(own.rows == 1 ? 1 : 0, shape.count());
    return view_of(matrix, shape,
                   [&writer, matrix, places, keeps, is_row = own.rows == 1](const Expr& row,
                                                                            const Expr& column) {
                     return linear(writer, matrix,
                                   keeps ? linear(writer, places, is_row ? column : row)
                                         : places.at(row, column));
                   });
  }
  if (subscripts.size() > 3) writer.unsupported("more than 3 subscripts are outside the subset");
  const bool has_page = subscripts.size() == 3;
  const Matrix rows = places_of(writer, subscripts[0], own.rows);
  const Matrix columns =
      places_of(writer, subscripts[1], has_page ? own.columns : own.columns * own.pages);
  const Matrix page = has_page ? places_of(writer, subscripts[2], own.pages) : scalar(integer(0));
  if (!page.shape.is_scalar()) writer.unsupported("the third subscript must be one number here");
  const Expr before =
      has_page ? binary(Op::multiply, page.first(), writer.size(own.columns)) : integer(0);
  return view_of(matrix, {rows.shape.count(), columns.shape.count()},
                 [=, &writer](const Expr& row, const Expr& column) {
                   const Expr place = linear(writer, rows, row);
                   return matrix.at(place,
                                    binary(Op::add, before, linear(writer, columns, column)));
                 });
}

Matrix fitted(RowWriter& writer, const Matrix& value, const Shape& shape) {
  if (value.shape.is_scalar() && !shape.is_scalar()) return repeated(writer, value, shape);
  const bool is_turned =
      shape.is_vector() && value.shape.is_vector() && (shape.rows == 1) != (value.shape.rows == 1);
  const Matrix turned = is_turned ? transposed(writer, value) : value;
  const Sizes& sizes = *writer.loops.sizes;
  for (const int axis : {0, 1, 2}) {
    writer.common(shape[axis], turned.shape[axis],
                  fmt::format("a {} value does not fit a {} place", sizes.text(value.shape),
                              sizes.text(shape)));
  }
  return turned;
}

}  // namespace scfree::translate::matlab
