// Matrix products and divisions, and the order of a chain of products.
#include <algorithm>
#include <limits>

#include "matlab/evaluator.hpp"

namespace scfree::translate::matlab {
namespace {

/// For each run of factors, where the cheapest order splits it.
std::vector<std::vector<std::size_t>> cheapest_splits(const std::vector<double>& sides) {
  // Storing a value takes about as long as this many operations.
  constexpr double storage_weight = 4;
  const std::size_t count = sides.size() - 1;
  std::vector cost(count, std::vector<double>(count));
  std::vector splits(count, std::vector<std::size_t>(count));
  for (std::size_t last = 1; last < count; ++last) {
    for (std::size_t first = last; first-- > 0;) {
      cost[first][last] = std::numeric_limits<double>::infinity();
      for (std::size_t split = last; split-- > first;) {
        const double own = cost[first][split] + cost[split + 1][last] +
                           sides[first] * sides[last + 1] * (sides[split + 1] + storage_weight);
        if (own >= cost[first][last]) continue;
        cost[first][last] = own;
        splits[first][last] = split;
      }
    }
  }
  return splits;
}

/// The entries of one row of a sparse matrix.
void each_entry(RowWriter& writer, const Handle& matrix,
                const std::function<void(const Expr& place, const Expr& value)>& write) {
  const Loops& loops = writer.loops;
  const auto part = [&](const char* name) {
    return fmt::format("{}.{}.memory()", matrix.text(), name);
  };
  const Array* bounds = rows_array(loops, matrix.name + "_bounds", part("bounds"), 2, Type::i32);
  const Expr entry = read(loops.symbols->hidden("entry", Type::i32));
  Block body = writer.block_of([&] {
    write(writer.variable("place",
                          load(outer_array(loops, matrix.name + "_places", part("places"), nullptr),
                               entry, Type::i32)),
          writer.variable("value", load(outer_array(loops, matrix.name, part("values"), nullptr),
                                        entry, loops.real)));
  });
  Statement loop = count_up(writer.origin, entry->variable, load(bounds, integer(1), Type::i32),
                            std::move(body));
  loop.value = load(bounds, integer(0), Type::i32);
  writer.add(std::move(loop));
}

void add_to(RowWriter& writer, const Expr& total, const Expr& value) {
  writer.add(assign(writer.origin, total, binary(Op::add, total, value)));
}

Singles singles_of(const Value& a, const Value& b) {
  Singles singles = a.singles;
  singles.insert(b.singles.begin(), b.singles.end());
  if (b.small != nullptr && b.small->handle != nullptr) singles.insert(b.small->text);
  return singles;
}

}  // namespace

Value Evaluator::chain(Values factors, std::vector<std::string> names) {
  Values scalars;
  for (std::size_t i = factors.size(); i-- > 0 && factors.size() > 1;) {
    if (!factors[i].shape.is_scalar()) continue;
    scalars.insert(scalars.begin(), factors[i]);
    factors.erase(factors.begin() + static_cast<std::ptrdiff_t>(i));
    names.erase(names.begin() + static_cast<std::ptrdiff_t>(i));
  }
  // A number scales the smallest factor that is on the host, or else the product.
  const auto size_of = [&](const Value& one) {
    return one.small != nullptr ? sizes.estimate(one.shape.count())
                                : std::numeric_limits<double>::infinity();
  };
  Value& smallest = *std::ranges::min_element(factors, {}, size_of);
  if (smallest.small != nullptr && !has_local(scalars) && has_tall(factors)) {
    for (const Value& factor : std::exchange(scalars, {})) smallest = multiply(factor, smallest);
  }
  std::vector<double> sides{sizes.estimate(factors[0].shape.rows)};
  bool is_chain = true;
  for (std::size_t i = 0; i < factors.size(); ++i) {
    sides.push_back(sizes.estimate(factors[i].shape.columns));
    is_chain = is_chain &&
               (i == 0 || (!sizes.differ(factors[i - 1].shape.columns, factors[i].shape.rows) &&
                           (factors[i - 1].shape.columns == 1) == (factors[i].shape.rows == 1)));
  }
  const auto splits = cheapest_splits(sides);
  const std::function<std::pair<Value, std::string>(std::size_t, std::size_t)> run =
      [&](std::size_t first, std::size_t last) {
        if (first == last) return std::pair(factors[first], names[first]);
        // Where a product in it is one number, only the order that was written is valid.
        const std::size_t split = is_chain ? splits[first][last] : last - 1;
        const auto [a, left] = run(first, split);
        const auto [b, right] = run(split + 1, last);
        return std::pair(multiply(a, b), fmt::format("({} * {})", left, right));
      };
  auto [result, order] = run(0, factors.size() - 1);
  if (factors.size() > 2)
    chain_orders.push_back(
        fmt::format("line {}: {}", origin.line, order.substr(1, order.size() - 2)));
  for (const Value& factor : scalars) result = multiply(factor, result);
  return result;
}

Value Evaluator::multiply(const Value& a, const Value& b) {
  if (a.shape.is_scalar() || b.shape.is_scalar()) return apply("times", {a, b});
  const std::string problem = fmt::format("a {} matrix cannot be multiplied by a {} one",
                                          sizes.text(a.shape), sizes.text(b.shape));
  if (has_tall({a, b}) && (sizes.differ(a.shape.columns, b.shape.rows) ||
                           sizes.has_split(a.shape.columns) != sizes.has_split(b.shape.rows)))
    fail("{}", problem);
  if (a.is_flat || b.is_flat) fail("A(:) of a matrix with the split dimension can only be reduced");
  if (b.sparse != nullptr && a.sparse == nullptr)
    return transpose(multiply(transpose(b), transpose(a)));
  if (a.sparse != nullptr) return multiply_sparse(a, b);
  const Rule rule = [](RowWriter& writer, const Matrices& x) {
    return Matrices{product(writer, x[0], x[1])};
  };
  if (!a.is_tall() || !b.is_tall()) return lift("mtimes", {a, b}, rule).front();
  if (a.axis == 1 && b.axis == 0) return multiply_over_rows(a, b);
  if (a.axis != b.axis) fail("this would make a matrix with the split dimension twice");
  return lift("mtimes", {a.axis == 0 ? a : as_small(a), a.axis == 0 ? as_small(b) : b}, rule)
      .front();
}

Value Evaluator::multiply_over_rows(const Value& a, const Value& b) {
  if (a.filter != b.filter)
    fail("these arrays are selected by different masks; write the same mask for each");
  if (b.one_hot.step != nullptr && a.one_hot.step == nullptr)
    return transpose(multiply_over_rows(transpose(b), transpose(a)));
  Task task{.purpose = "matrix product",
            .operands = {a, b},
            .filter = a.filter,
            .shape = {a.shape.rows, b.shape.columns}};
  if (a.one_hot.step != nullptr) {
    task.purpose = "sums by label";
    task.operands[0] = value_of(a.one_hot);

    task.awaited = needs_of(a);
    task.add = [](RowWriter& writer, const Matrices& x, const Matrix& totals) {
      const Matrix row = writer.settled(x[1]);
      const Expr label = x[0].first();
      // The zeros of the product would spread a value that is not finite to every label.
      const auto note_fault = writer.fault_noter();
      Expr probe = writer.variable("probe", writer.number(0));
      writer.each(row.shape, [&](const Expr& i, const Expr& j) {
        add_to(writer, probe, binary(Op::multiply, writer.number(0), row.at(i, j)));
      });
      note_fault(binary(Op::not_equal, probe, probe));
      writer.when(is_whole_up_to(label, writer.size(totals.shape.rows)), [&] {
        const Expr key =
            writer.variable("key", binary(Op::subtract, convert(label, Type::i32), integer(1)));
        writer.each(row.shape.columns, [&](const Expr& j) {
          add_to(writer, totals.at(key, j), row.at(integer(0), j));
        });
      });
    };
    return totals_of(task, singles_of(a, b));
  }
  const Step* turned = a.tall.step;
  const bool is_symmetric =
      turned->function == "transpose" && turned->operands[0].tall == b.tall && b.width() != 1;
  task.add = [is_symmetric](RowWriter& writer, const Matrices& x, const Matrix& totals) {
    const Matrix right = is_symmetric || totals.shape.rows != 1 ? writer.settled(x[1]) : x[1];
    const Matrix outer = product(writer, is_symmetric ? transposed(writer, right) : x[0], right);
    writer.each(totals.shape.columns, [&](const Expr& column) {
      writer.each(totals.shape.rows, [&](const Expr& row) {
        const Expr value = outer.at(row, column);
        add_to(writer, totals.at(row, column), value);
      });
      if (is_symmetric) writer.block.back().end = binary(Op::add, column, integer(1));
    });
  };
  // Only the upper triangle is summed, so that the result is symmetric to the last bit.
  task.finish = is_symmetric ? "mirrored" : "";
  return totals_of(task, singles_of(a, b));
}

Value Evaluator::multiply_sparse(const Value& a, const Value& b) {
  if (b.sparse != nullptr || b.local || b.filter.step != nullptr)
    throw Unsupported(origin, "a sparse matrix can only be multiplied by a dense one");
  const Handle* matrix = a.sparse;
  if (a.axis == 1) {
    if (!b.is_tall() || b.axis != 0)
      throw Unsupported(origin, "this product would have the split dimension twice");
    Task task{.purpose = "sparse product",
              .operands = {b},
              .shape = {a.shape.rows, b.shape.columns},
              .awaited = {matrix}};
    task.add = [matrix](RowWriter& writer, const Matrices& x, const Matrix& totals) {
      const Matrix row = writer.settled(x[0]);
      each_entry(writer, *matrix, [&](const Expr& place, const Expr& value) {
        writer.each(row.shape.columns, [&](const Expr& j) {
          add_to(writer, totals.at(place, j), binary(Op::multiply, value, row.at(integer(0), j)));
        });
      });
    };
    return totals_of(task, b.singles);
  }
  const Rule rule = [matrix, inner = a.shape.columns](RowWriter& writer, const Matrices& x) {
    writer.common(inner, x[0].shape.rows, "the shapes do not agree");
    Matrix row = writer.storage("product", {1, x[0].shape.columns}, writer.loops.real);
    writer.store(row, filled(row.shape, writer.number(0)));
    each_entry(writer, *matrix, [&](const Expr& place, const Expr& value) {
      writer.each(row.shape.columns, [&](const Expr& j) {
        add_to(writer, row.at(integer(0), j), binary(Op::multiply, value, x[0].at(place, j)));
      });
    });
    writer.has_loop = true;
    row.singles = x[0].singles;
    return Matrices{row};
  };
  return lift_tall("sparse product " + matrix->text(), {as_small(b)}, rule).front();
}

Value Evaluator::divide(const std::string& function, const Value& a, const Value& b) {
  const bool is_left = function == "mldivide";
  const Value& divisor = is_left ? a : b;
  const Value& dividend = is_left ? b : a;
  if (divisor.shape.is_scalar()) return apply("rdivide", {dividend, divisor});
  if (divisor.local)
    fail("this divisor must be the same for every row; compute it before the loop over the rows");
  if (divisor.is_tall())
    fail(
        "dividing by a matrix with the split dimension is outside the subset; solve (X' * X) \\ "
        "(X' * y)");
  const int shared = is_left ? 0 : 1;
  if (sizes.differ(divisor.shape[shared], dividend.shape[shared]))
    fail("a {} matrix cannot be divided by a {} one", sizes.text(dividend.shape),
         sizes.text(divisor.shape));
  if (dividend.small != nullptr)
    return host_call(function, {a, b}, 1, {dividend.shape.with(shared, divisor.shape[1 - shared])})
        .front();
  if (dividend.is_flat) fail("A(:) of a matrix with the split dimension can only be reduced");
  if (sizes.has_split(dividend.shape[shared]))
    fail("dividing along the split dimension is outside the subset");
  // Each row solves `system * x = b`, where for `/` all three are transposed.
  const Value system = is_left ? divisor : transpose(divisor);
  const Shape& shape = system.shape;
  if (shape.rows == shape.columns) {
    const Factors kind = system.small->triangle;
    const Value factors =
        host(fmt::format("{}_factors({})", kind == Factors::lu ? "lu" : "triangular",
                         system.small->text),
             Shape{shape.rows, shape.rows + 1});
    return substitute(factors, kind, dividend, is_left);
  }
  const std::vector handles{schedule.handle("Value", "left"), schedule.handle("Value", "factors"),
                            schedule.handle("Value", "right")};
  schedule.line(fmt::format("std::tie({}, {}, {}) = projected_factors({});", handles[0]->text(),
                            handles[1]->text(), handles[2]->text(), system.small->text),
                handles);
  const Size side = small_in(handles[1], std::nullopt, false).shape.rows;
  const auto times = [&](Handle* matrix, const Shape& own, const Value& operand) {
    const Value factor = small_in(matrix, own, false);
    return is_left ? multiply(factor, operand) : multiply(operand, transpose(factor));
  };
  const Value projected = times(handles[0], {side, shape.rows}, dividend);
  const Value factors = small_in(handles[1], Shape{side, side + 1}, false);
  return times(handles[2], {shape.columns, side},
               substitute(factors, Factors::lu, projected, is_left));
}

Value Evaluator::substitute(const Value& factors, Factors kind, const Value& dividend,
                            bool is_left) {
  const Rule rule = [kind, is_left](RowWriter& writer, const Matrices& x) {
    const auto turned = [&](const Matrix& one) { return is_left ? one : transposed(writer, one); };
    return Matrices{turned(solved(writer, x[1], kind, turned(x[0])))};
  };
  return lift("solve", {dividend, factors}, rule).front();
}

}  // namespace scfree::translate::matlab
