#include "matlab/row_writer.hpp"

#include <algorithm>
#include <utility>

namespace scfree::translate::matlab {

Matrix scalar(const Expr& value) {
  Matrix matrix{
      {}, [value](const Expr&, const Expr&) { return value; }, value->type == Type::truth, true};
  if (const auto known = integer_in(value); known && !matrix.is_logical)
    matrix.range = {*known, *known};
  return matrix;
}

Expr is_whole_up_to(const Expr& value, const Expr& last) {
  const Expr is_inside = binary(Op::logical_and, binary(Op::greater_equal, value, integer(1)),
                                binary(Op::less_equal, value, last));
  return is_floating(value->type)
             ? binary(Op::logical_and, is_inside,
                      binary(Op::equal, call("rint", value->type, {value}), value))
             : is_inside;
}

Matrix matrix_in(const Array* array, Type type, const Shape& shape, const Sizes& sizes,
                 const Expr& first) {
  const Expr rows = sizes.expression(shape.rows);
  const auto at = [=](const Expr& row, const Expr& column) {
    const Expr before = integer_in(column) == 0 ? column : binary(Op::multiply, column, rows);
    return load(array, binary(Op::add, first, binary(Op::add, row, before)), type);
  };
  return {.shape = shape, .at = at, .is_cheap = true};
}

Block RowWriter::block_of(const std::function<void()>& write) {
  Block outer = std::exchange(block, {});
  write();
  return std::exchange(block, std::move(outer));
}

void RowWriter::when(const Expr& condition, const std::function<void()>& write) {
  if (!condition) return write();
  Block body = block_of(write);
  add(branch(origin, condition, std::move(body)));
}

void RowWriter::each(const Size& count, const std::function<void(const Expr&)>& write) {
  if (count == 1) return write(integer(0));
  has_loop = true;
  const Variable* index = loops.symbols->hidden("j", Type::i32);
  Block body = block_of([&] { write(read(index)); });
  add(count_up(origin, index, size(count), std::move(body)));
}

void RowWriter::each(const Shape& shape,
                     const std::function<void(const Expr&, const Expr&)>& write) {
  each(shape.columns * shape.pages,
       [&](const Expr& column) { each(shape.rows, [&](const Expr& row) { write(row, column); }); });
}

Expr RowWriter::variable(std::string name, const Expr& value) {
  Expr own = read(loops.symbols->hidden(std::move(name), promoted(value->type)));
  add(assign(origin, own, value));
  return own;
}

// What is no argument may be made inside a loop, and is single only if an argument is.
Expr RowWriter::is_single(const Singles& singles) const {
  const bool are_arguments = std::ranges::includes(loops.arguments, singles);
  Variable* flag = loops.symbols->hidden("rounds", Type::i32);
  flag->is_outer = true;
  flag->value =
      fmt::format("is_single({})", fmt::join(are_arguments ? singles : loops.arguments, ", "));
  return read(flag);
}

Matrix RowWriter::storage(const std::string& name, const Shape& shape, Type type) {
  if (shape.is_scalar()) return scalar(read(loops.symbols->hidden(name, type)));
  const Expr bytes = loops.sizes->expression(shape.count() * bytes_of(type), Type::i64);
  Array* array = loops.symbols->array(name, type, bytes);
  array->is_hidden = true;
  return matrix_in(array, type, shape, *loops.sizes, integer(0));
}

Matrix RowWriter::settled(const Matrix& matrix, const std::string& name) {
  if (matrix.is_cheap) return matrix;
  Matrix own = matrix;
  own.is_cheap = true;
  each(matrix.shape, [&](const Expr& row, const Expr& column) {
    const Expr value = matrix.at(row, column);
    own.at = storage(name, matrix.shape, promoted(value->type)).at;
    add(assign(origin, own.at(row, column), value));
  });
  return own;
}

void RowWriter::store(const Matrix& target, const Matrix& value) {
  const auto write = [&](const Matrix& source) {
    bool is_safe = true;
    each(target.shape, [&](const Expr& row, const Expr& column) {
      const Block steps = block_of([&] {
        const Expr element = source.at(row, column);
        add(assign(origin, target.at(row, column), element));
      });
      const Expr& place = steps.back().target;
      for_each_statement(steps, [&](const Statement& step) {
        for_each_operand(step, [&](const Expr& operand) {
          for_each_node(operand, [&](const Expr& node) {
            is_safe = is_safe &&
                      (node->op != Op::load || node->array != place->array || same(node, place));
          });
        });
      });
      append(block, steps);
    });
    return is_safe || target.shape.is_scalar();
  };
  bool is_safe = true;
  Block direct = block_of([&] { is_safe = write(value); });
  if (is_safe) return append(block, std::move(direct));
  Matrix whole = value;
  whole.is_cheap = false;
  write(settled(whole));
}

Size RowWriter::common(const Size& a, const Size& b, const std::string& problem) {
  if (loops.sizes->differ(a, b)) refuse(origin, "{}", problem);
  if (a != b) assume(binary(Op::equal, size(a), size(b)));
  return b.constant() || !loops.sizes->is_firm(a) ? b : a;
}

void RowWriter::assume(const Expr& condition) {
  if (integer_in(condition) != 1) assumptions.push_back({condition, origin.line});
}

void RowWriter::assume_at_least(const Size& count, const Size& least) {
  // The function has checked that the sizes of its signature are at least 1.
  const bool is_declared =
      least == 1 && !count.constant() && count.terms().size() == 1 && loops.sizes->is_firm(count);
  if (!is_declared) assume(binary(Op::greater_equal, size(count - least), integer(0)));
}

std::function<void(const Expr&)> RowWriter::fault_noter() {
  may_fault = true;
  return [this, counts = guard, place = origin](const Expr& condition) {
    const Expr latest = load(loops.fault, integer(0), Type::i32);
    const Expr line = integer(place.line);
    add(branch(place, counts ? binary(Op::logical_and, counts, condition) : condition,
               {assign(place, latest, choose(binary(Op::less, latest, line), line, latest))}));
  };
}

Matrix RowWriter::tested(Matrix matrix) {
  if (matrix.is_logical) return matrix;
  matrix.is_cheap = false;
  matrix.at = [at = matrix.at, note_fault = fault_noter()](const Expr& row, const Expr& column) {
    Expr value = at(row, column);
    if (is_floating(value->type)) note_fault(binary(Op::not_equal, value, value));
    return value;
  };
  return matrix;
}

}  // namespace scfree::translate::matlab
