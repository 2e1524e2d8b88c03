// Sums and the like, along either dimension, and the functions that are made of them.
#include <algorithm>
#include <limits>

#include "matlab/evaluator.hpp"

namespace scfree::translate::matlab {
namespace {

constexpr int all_axes = -1;
constexpr double infinity = std::numeric_limits<double>::infinity();

Expr combined(std::string_view function, const Expr& total, const Expr& value) {
  if (function == "sum" || function == "prod")
    return binary(function == "sum" ? Op::add : Op::multiply, total, value);
  const Expr next = function == "any"   ? is_nonzero_number(value)
                    : function == "all" ? convert(value, Type::truth)
                                        : value;
  return call(function == "min" || function == "all" ? "fmin" : "fmax", Type::f64, {total, next});
}

void combine(RowWriter& writer, std::string_view function, const Matrix& totals,
             const Matrix& values) {
  writer.each(totals.shape, [&](const Expr& row, const Expr& column) {
    const Expr value = values.at(row, column);
    const Expr total = totals.at(row, column);
    writer.add(assign(writer.origin, total, combined(function, total, value)));
  });
}

std::string start_of(std::string_view function) {
  return function == "min"                         ? "INFINITY"
         : function == "max"                       ? "-INFINITY"
         : function == "prod" || function == "all" ? "1"
                                                   : "0";
}

bool is_word(const Value& value, std::string_view word) {
  return value.small != nullptr && value.small->word == word;
}

}  // namespace

/// From `arguments[place]`, or else the first dimension that is not 1.
int Evaluator::axis_for(const Value& value, const Values& arguments, std::size_t place) {
  if (place < arguments.size()) {
    const Value& given = arguments[place];
    if (is_word(given, "all")) return all_axes;
    const double number = given.small != nullptr ? given.small->number.value_or(0) : 0;
    if (place + 1 < arguments.size() || (number != 1 && number != 2 && number != 3))
      fail("the dimension must be written as 1, 2 or 3");
    return value.is_flat && number == 1 ? all_axes : static_cast<int>(number) - 1;
  }
  if (value.is_flat) return all_axes;
  if (value.shape.rows == 1) return value.shape.columns == 1 && value.shape.pages != 1 ? 2 : 1;
  const bool may_be_one =
      !value.shape.rows.constant() && value.shape.columns != 1 && value.small == nullptr;
  if (may_be_one && value.filter.step != nullptr && value.axis == 0) {
    assume(fmt::format("number({}) != 1 || {} == 1", size_along(value, 0).small->text,
                       sizes.host(value.width())),
           "one row is selected, so give the dimension");
  } else if (may_be_one && value.shape.rows != sizes.split) {
    assume(fmt::format("{} != 1", sizes.host(value.shape.rows)),
           "there is one row, so give the dimension");
  }
  return 0;
}

Values Evaluator::reduction(const std::string& function, Values arguments, std::size_t count) {
  const bool is_extreme = function == "min" || function == "max";
  if (count > (is_extreme ? 2 : 1)) fail("`{}` has fewer results", function);
  if (is_extreme && arguments.size() > 1 && arguments[1].shape != Shape{0, 0})
    fail("write `{}(A, [], dimension)`", function);
  Value value = arguments[0];
  const int axis = axis_for(value, arguments, is_extreme ? 2 : 1);
  if (axis == all_axes) {
    if (count > 1 && value.is_tall())
      fail(
          "the index over all elements of a matrix with the split dimension is outside the subset");
    if (!value.is_tall()) return reduction(function, {index(value, {word(":")})}, count);
    value.is_flat = false;
    for (const int each : {1 - value.axis, value.axis}) {
      arguments = is_extreme ? Values{value, join("vertcat", {}), literal(each + 1)}
                             : Values{value, literal(each + 1)};
      value = reduction(function, arguments, 1).front();
    }
    return {value};
  }
  if (value.sparse != nullptr && function == "sum") {
    const Value ones = fill("ones", {size_along(value, axis), literal(1)});
    return {axis == 1 ? multiply(value, ones) : multiply(transpose(ones), value)};
  }
  if (value.is_tall() && axis == value.axis) return over_rows(function, value, count);
  if (value.small != nullptr) {
    const Shape shape = value.shape.with(axis, 1);
    return host_call(function, arguments, count, {shape, shape},
                     function == "any" || function == "all" || (is_extreme && value.is_logical));
  }
  if (axis == 2) fail("dimension 3 is outside the subset here");
  return lift(fmt::format("{} {}", function, axis), {value},
              [function, axis](RowWriter& writer, const Matrices& x) {
                return reduced(writer, function, x[0], axis);
              });
}

Value Evaluator::totals_of(Task task, const Singles& singles, bool is_logical) {
  task.line = origin.line;
  const Shape shape = task.shape;
  return as_tall(host(fmt::format("as_class({}, {}, {})", schedule.reduce(std::move(task)),
                                  single_text(singles), is_logical),
                      shape, is_logical));
}

Values Evaluator::over_rows(const std::string& function, const Value& value, std::size_t count) {
  if (value.sparse != nullptr) throw Unsupported(origin, "a sparse matrix can only be multiplied");
  if (function == "sum" && value.one_hot.step != nullptr && value.filter.step == nullptr) {
    const Value ones = fill("ones", {size_value(sizes.split), literal(1)});
    return {value.axis == 1 ? multiply(value, ones) : transpose(multiply(transpose(value), ones))};
  }
  Task task{.purpose = function,
            .operands = {value},
            .filter = value.filter,
            .shape = value.row_shape(),
            .start = start_of(function)};
  // As a filter, `labels == j` can become a key.
  if (value.is_logical && value.width() == 1 && value.filter.step == nullptr &&
      (function == "sum" || function == "any")) {
    task.filter = value.tall;
    task.operands = {literal(1)};
  }
  task.add = [function](RowWriter& writer, const Matrices& x, const Matrix& totals) {
    combine(writer, function, totals, x[0]);
  };
  const bool is_extreme = function == "min" || function == "max";
  const bool is_logical =
      function == "any" || function == "all" || (is_extreme && value.is_logical);
  Value result = totals_of(task, is_logical ? Singles{} : value.singles, is_logical);
  if (!is_extreme) return {result};

  if (value.filter.step != nullptr)
    assume(fmt::format("number({}) > 0", size_along(value, value.axis).small->text),
           "no row is selected");
  if (!value.is_logical) {
    const Value has_none = over_rows("all", apply("isnan", {value}), 1).front();
    result = assigned(result, {has_none}, literal(std::numeric_limits<double>::quiet_NaN()));
  }
  if (count == 1) return {result};
  if (value.filter.step != nullptr)
    fail("the index of a `{}` among masked rows is outside the subset", function);
  Task search{.purpose = "index of the " + function,
              .operands = {value, result},
              .shape = task.shape,
              .start = "INFINITY"};
  search.add = [](RowWriter& writer, const Matrices& x, const Matrix& totals) {
    const Matrix place =
        scalar(convert(binary(Op::add, read(writer.loops.row), integer(1)), Type::f64));
    combine(writer, "min", totals,
            where(writer, elementwise(writer, "eq", x), place, scalar(real(infinity, Type::f64))));
  };
  const Value places = totals_of(search, {});
  return {result, assigned(places, {apply("isinf", {places})}, literal(1))};
}

Value Evaluator::composite(const std::string& function, const Values& arguments) {
  const Value& x = arguments[0];
  const std::size_t given = arguments.size();
  const auto all_of = [&](const char* reducer, const Value& value) {
    return apply(reducer, {value, word("all")});
  };
  if (function == "bsxfun") {
    if (given != 3 || x.small == nullptr || !is_elementwise(x.small->word.value_or(""), 2))
      fail("`bsxfun` takes an element-wise function, as @plus, and two arrays");
    return apply(*x.small->word, {arguments[1], arguments[2]});
  }
  if (!has_tall(arguments) && !has_local(arguments)) {
    std::optional<Shape> shape = Shape{};
    if (is_one_of(function, " mean var std ")) {
      const int axis = axis_for(x, arguments, function == "mean" ? 1 : 2);
      shape = axis == all_axes ? Shape{} : x.shape.with(axis, 1);
    }
    if (function == "cov" || (function == "dot" && !x.shape.is_vector())) shape.reset();
    return host_call(function, arguments, 1, {shape}, function == "isequal").front();
  }
  if (function == "norm") return norm(arguments);
  if (function == "nnz" && given == 1)
    return all_of("sum", x.is_logical ? x : apply("ne", {x, literal(0)}));
  if (function == "trace" && given == 1) return apply("sum", {apply("diag", {x})});
  if (function == "isequal" && given == 2) {
    const Shape& other = arguments[1].shape;
    for (const Value& one : arguments) size_call("size", {one}, 2);  // This checks the shapes.
    if (sizes.differ(x.shape.rows, other.rows) || sizes.differ(x.shape.columns, other.columns))
      return literal(0, true);
    if (x.shape == other) return all_of("all", apply("eq", arguments));
  }
  if (function == "dot" && given > 1) {
    const bool is_turned = x.shape.is_vector() && arguments[1].shape.is_vector() &&
                           (x.shape.rows == 1) != (arguments[1].shape.rows == 1);
    Values rest(arguments.begin() + 1, arguments.end());
    rest[0] = apply("times", {x, is_turned ? transpose(arguments[1]) : arguments[1]});
    return apply("sum", rest);
  }
  if (!is_one_of(function, " mean var std cov ") ||
      (function == "cov" && (given != 1 || !x.is_tall() || x.axis != 0)))
    fail("this form of `{}` is outside the subset", function);
  const int axis = function == "cov" ? 0 : axis_for(x, arguments, function == "mean" ? 1 : 2);
  const Value dimension = axis == all_axes ? word("all") : literal(axis + 1);
  const Value count = axis == all_axes ? apply("numel", {x}) : size_along(x, axis);
  Value mean = apply("rdivide", {apply("sum", {x, dimension}), count});
  if (function == "mean") return mean;
  const bool has_weight = given > 1 && arguments[1].shape != Shape{0, 0};
  const double weight = !has_weight                     ? 0
                        : arguments[1].small != nullptr ? arguments[1].small->number.value_or(-1)
                                                        : -1;
  if (weight != 0 && weight != 1) fail("the weight of `{}` must be written as 0 or 1", function);
  assume(fmt::format("number({}) > 1", count.small->text), "fewer than 2 values are selected");
  const Value centred = apply("minus", {x, mean});
  const Value squares = function == "cov"
                            ? multiply(transpose(centred), centred)
                            : apply("sum", {apply("times", {centred, centred}), dimension});
  const Value variance = apply("rdivide", {squares, apply("minus", {count, literal(1 - weight)})});
  return function == "std" ? apply("sqrt", {variance}) : variance;
}

Value Evaluator::norm(const Values& arguments) {
  const Value& x = arguments[0];
  const Small* kind = arguments.size() == 2 ? arguments[1].small : nullptr;
  const bool is_frobenius = kind != nullptr && kind->word == "fro";
  const double power = arguments.size() == 1 || is_frobenius ? 2
                       : kind != nullptr                     ? kind->number.value_or(0)
                                                             : 0;
  if (!(is_frobenius || x.shape.is_vector() || x.is_flat) ||
      (power != 1 && power != 2 && power != infinity))
    fail("here `norm` takes a vector with 1, 2 or Inf, or a matrix with 'fro'");
  if (power == 2) return two_norm_of(x);
  const Value sizes_of_x = apply("abs", {x});
  if (power == 1) return apply("sum", {sizes_of_x, word("all")});
  // Unlike `max`, it does not pass over a NaN.
  const Value nans = apply("sum", {apply("isnan", {x}), word("all")});
  return apply("plus", {apply("max", {sizes_of_x, join("vertcat", {}), word("all")}),
                        apply("rdivide", {literal(0), apply("eq", {nans, literal(0)})})});
}

Value Evaluator::two_norm_of(const Value& x) {
  if (x.sparse != nullptr) throw Unsupported(origin, "a sparse matrix can only be multiplied");
  if (x.local) {
    const Rule rule = [](RowWriter& writer, const Matrices& operands) {
      return Matrices{two_norm(writer, operands[0])};
    };
    return lift("norm", {x}, rule).front();
  }
  Task task{
      .line = origin.line, .purpose = "norm", .operands = {x}, .filter = x.filter, .shape = {3}};
  task.add = [](RowWriter& writer, const Matrices& operands, const Matrix& totals) {
    add_squares(writer, operands[0], totals);
  };
  return host(
      fmt::format("as_class(norm_from({}, {}), {}, false)", schedule.reduce(std::move(task)),
                  norm_scale(loops.real), single_text(x.singles)),
      Shape{});
}

Value Evaluator::accumulate(const Values& arguments) {
  if (!has_tall(arguments)) {
    const bool has_shape = arguments.size() > 2 && arguments[2].small != nullptr &&
                           arguments[2].small->elements.size() > 1;
    if (has_local(arguments)) fail("`accumarray` cannot differ by row");
    return host_call("accumarray", arguments, 1,
                     {has_shape ? std::optional(shape_from({arguments[2]})) : std::nullopt})
        .front();
  }
  const Value& keys = arguments[0];
  const bool is_pair = keys.shape.columns == 2;
  if (arguments.size() < 2 || arguments.size() > 4 || !keys.is_tall() || keys.axis != 0 ||
      (keys.width() != 1 && !is_pair) || keys.is_logical)
    fail(
        "here `accumarray` takes one or two columns of subscripts, values, and perhaps a size and "
        "a function");
  const Value& values = arguments[1];
  if (!(values.is_tall() ? values.width() == 1 && values.filter == keys.filter
                         : values.shape.is_scalar()))
    fail("`accumarray` needs one value, or one for each subscript");
  const std::string function = arguments.size() < 4 || arguments[3].small == nullptr
                                   ? "sum"
                                   : arguments[3].small->word.value_or("");
  if (!is_one_of(function, " sum mean min max "))
    fail("here the function of `accumarray` is @sum, @mean, @min or @max");
  Value size = arguments.size() > 2 ? arguments[2] : join("vertcat", {});
  if (size.shape == Shape{0, 0}) {
    const Value largest = apply("max", {keys, size, literal(1)});
    size = join("horzcat", {index(largest, {literal(1)}),
                            is_pair ? index(largest, {literal(2)}) : literal(1)});
  }
  const Shape shape = shape_from({size});
  const auto run = [&](const std::string& reducer, const Value& what) {
    Task task{.purpose = "accumarray",
              .operands = {keys, what},
              .filter = keys.filter,
              .shape = shape,
              .start = start_of(reducer)};
    for (const Value& side : size.small->elements) {
      if (!sizes.is_firm(whole(side))) task.operands.push_back(side);
    }
    task.add = [=](RowWriter& writer, const Matrices& x, const Matrix& totals) {
      const Matrix both = writer.settled(x[0]);
      Subscripts place{scalar(both.first())};
      if (is_pair) place.emplace_back(scalar(both.at(integer(0), integer(1))));
      combine(writer, reducer, indexed(writer, totals, place), x[1]);
    };
    return totals_of(task, what.is_tall()                  ? what.singles
                           : what.small->handle != nullptr ? Singles{what.small->text}
                                                           : Singles{});
  };
  if (function == "sum") return run("sum", values);
  const Value counts = run("sum", literal(1));
  Value result =
      function == "mean" ? apply("rdivide", {run("sum", values), counts}) : run(function, values);
  if (function != "mean")
    assume(fmt::format("!is_true({})",
                       apply("any", {apply("isnan", {values}), word("all")}).small->text),
           "a value is NaN");
  return assigned(result, {apply("eq", {counts, literal(0)})}, literal(0));
}

}  // namespace scfree::translate::matlab
