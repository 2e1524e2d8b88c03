// The table of functions, and those that make, join and measure arrays.
#include <algorithm>
#include <limits>
#include <numbers>

#include "matlab/evaluator.hpp"

namespace scfree::translate::matlab {
namespace {

constexpr std::string_view reductions = " sum prod any all min max ";
constexpr std::string_view composites = " mean var std cov dot nnz isequal norm trace bsxfun ";
constexpr std::string_view fillers = " zeros ones true false inf Inf nan NaN ";
constexpr std::string_view measures = " size numel length isempty rows columns ";
constexpr std::string_view random_functions = " rand randn randi randperm ";
/// These run only on the host.
constexpr std::string_view shape_keepers =
    " inv chol sort cumsum triu tril fliplr flipud sqrtm expm mpower ";
constexpr std::string_view other_host_functions =
    " det rank cond eig svd qr pinv eye find median unique kron reshape linspace isscalar eps ";

const std::map<std::string, double>& constants() {
  using Limits = std::numeric_limits<double>;
  static const std::map<std::string, double> all{{"pi", std::numbers::pi},
                                                 {"eps", Limits::epsilon()},
                                                 {"realmin", Limits::min()},
                                                 {"realmax", Limits::max()}};
  return all;
}

std::optional<double> folded(const std::string& function, const Values& arguments) {
  if (!std::ranges::all_of(arguments, [](const Value& one) {
        return one.small != nullptr && one.small->number && one.shape.is_scalar();
      }))
    return std::nullopt;
  const double a = *arguments.front().small->number;
  const double b = *arguments.back().small->number;
  const std::map<std::string, double> results{
      {"uminus", -a},     {"plus", a + b}, {"minus", a - b}, {"times", a * b},
      {"rdivide", a / b}, {"lt", a < b},   {"le", a <= b},   {"gt", a > b},
      {"ge", a >= b},     {"eq", a == b},  {"ne", a != b}};
  return results.contains(function) ? std::optional(results.at(function)) : std::nullopt;
}

}  // namespace

bool Evaluator::knows(const std::string& function) {
  return is_elementwise(function, 1) || is_elementwise(function, 2) ||
         constants().contains(function) ||
         std::ranges::any_of(
             std::array{reductions, composites, fillers, measures, random_functions, shape_keepers,
                        other_host_functions,
                        std::string_view(" accumarray repmat diag transpose ctranspose horzcat "
                                         "vertcat colon mtimes mldivide mrdivide ")},
             [&](std::string_view list) { return is_one_of(function, list); });
}

bool Evaluator::is_random(const std::string& function) {
  return is_one_of(function, random_functions);
}

Values Evaluator::apply(const std::string& function, Values arguments, std::size_t count) {
  const std::size_t given = arguments.size();
  const auto one = [&](const Value& result) {
    if (count > 1) fail("`{}` has only one result here", function);
    return Values{result};
  };
  if (!knows(function))
    fail(
        "`{}` is neither a variable that has a value here, a function of this file, nor in the "
        "subset",
        function);
  if (given == 0 && constants().contains(function)) return one(literal(constants().at(function)));
  if (is_one_of(function, fillers)) return one(fill(function, std::move(arguments)));
  if (function == "horzcat" || function == "vertcat")
    return one(join(function, std::move(arguments)));
  if (is_elementwise(function, given)) return one(elementwise_call(function, arguments));
  if (given == 0 && !is_random(function)) fail("`{}` needs an argument", function);
  if (is_one_of(function, measures)) return size_call(function, arguments, count);
  if (is_one_of(function, reductions)) return reduction(function, std::move(arguments), count);
  if (is_one_of(function, composites)) return one(composite(function, arguments));
  if (function == "accumarray") return one(accumulate(arguments));
  if (function == "repmat" && given > 1) return one(repeat(arguments));
  if (function == "colon" && given > 1) return one(range(arguments));
  if (function.ends_with("transpose") && given == 1) return one(transpose(arguments[0]));
  if (function == "diag" && given == 1 && !arguments[0].is_tall())
    return lift(function, arguments, [](RowWriter& writer, const Matrices& x) {
      return Matrices{diagonal(writer, x[0])};
    });
  if (given == 2 && function == "mtimes") return one(multiply(arguments[0], arguments[1]));
  if (given == 2 && (function == "mldivide" || function == "mrdivide"))
    return one(divide(function, arguments[0], arguments[1]));
  if (given == 2 && function == "mpower" && arguments[0].shape.is_scalar() &&
      arguments[1].shape.is_scalar())
    return one(elementwise_call("power", arguments));
  return host_only(function, arguments, count);
}

Value Evaluator::elementwise_call(const std::string& function, Values arguments) {
  // Where a small operand's size is unknown, only 1 can agree with the split dimension.
  const auto tall = std::ranges::find_if(arguments, &Value::is_tall);
  for (Value& one : arguments) {
    if (tall != arguments.end() && one.small != nullptr && !sizes.is_firm(one.shape[tall->axis]))
      one = small_in(one.small->handle, one.shape.with(tall->axis, 1), one.is_logical);
  }
  if (const std::optional<double> known = folded(function, arguments))
    return literal(*known, is_one_of(function, " lt le gt ge eq ne "));
  Value result = lift(function, arguments, [function](RowWriter& writer, const Matrices& operands) {
                   return Matrices{elementwise(writer, function, operands)};
                 }).front();
  if (function == "double" || function == "single" || function == "full")
    result.one_hot = arguments[0].one_hot;
  for (const Value& labels : arguments) {
    const Small* other = arguments[&labels == arguments.data() ? arguments.size() - 1 : 0].small;
    if (function == "eq" && labels.is_tall() && labels.width() == 1 && other != nullptr &&
        other->is_range && other->range->begin == 1)
      result.one_hot = labels.tall;
  }
  if (result.small != nullptr && result.shape.is_scalar() &&
      is_one_of(function, " plus minus times ")) {
    result.small->derive_whole = [this, function, arguments]() -> std::optional<Size> {
      // Each must be known to be whole: two halves also make one.
      if (!std::ranges::all_of(arguments, [](const Value& one) {
            return one.small->whole || one.small->derive_whole || one.small->is_count ||
                   (one.small->number && *one.small->number == std::round(*one.small->number));
          }))
        return std::nullopt;
      const Size a = whole(arguments[0]);
      const Size b = whole(arguments[1]);
      return function == "plus" ? a + b : function == "minus" ? a - b : a * b;
    };
  }
  return result;
}

Value Evaluator::transpose(const Value& value) {
  const Rule rule = [](RowWriter& writer, const Matrices& x) {
    return Matrices{transposed(writer, x[0])};
  };
  if (value.is_flat) fail("A(:) of a matrix with the split dimension can only be reduced");
  if (value.sparse != nullptr) {
    Value turned = value;
    turned.shape = {value.shape.columns, value.shape.rows};
    turned.axis = 1 - value.axis;
    return turned;
  }
  if (value.is_tall()) {
    Value turned = lift_tall("transpose", {value}, rule, true).front();
    turned.one_hot = value.one_hot;
    return turned;
  }
  if (value.local || value.shape.pages != 1) return lift("ctranspose", {value}, rule).front();
  Value turned = host(fmt::format("call(\"ctranspose\", {{{}}})", value.small->text),
                      Shape{value.shape.columns, value.shape.rows}, value.is_logical, true);
  turned.small->view = rule;
  turned.small->operands = {value};
  turned.small->is_range = value.small->is_range;
  turned.small->range = value.small->range;
  turned.small->triangle = transposed(value.small->triangle);
  return turned;
}

Value Evaluator::range(const Values& arguments) {
  if (has_tall(arguments)) fail("the ends of a range must be single numbers");
  if (has_local(arguments)) fail("a range that differs by row can only be that of a `for`");
  if (arguments.size() != 2 || !arguments[0].shape.is_scalar() || !arguments[1].shape.is_scalar()) {
    Value result = host_call("colon", arguments, 1, {}).front();
    result.shape.rows = 1;
    return result;
  }
  const Size first = whole(arguments[0]);
  const Size last = whole(arguments[1]);
  if (first == 1 && last == sizes.split) {
    const Rule rule = [](RowWriter& writer, const Matrices&) {
      return Matrices{
          scalar(convert(binary(Op::add, read(writer.loops.row), integer(1)), Type::f64))};
    };
    return transpose(lift_tall("count", {}, rule).front());
  }
  if (sizes.has_split(last - first))
    fail("the range {}:{} has only a part of the split dimension; use a mask, or 1:{}",
         sizes.text(first), sizes.text(last), sizes.text(sizes.split));
  const Shape shape{1, last - first + 1};
  Value result = host(fmt::format("call(\"colon\", {{{}, {}}})", arguments[0].small->text,
                                  arguments[1].small->text),
                      shape, false, true);
  result.small->is_range = true;
  result.small->range = {first, last};
  result.small->operands = arguments;
  result.small->view = [=](RowWriter& writer, const Matrices&) {
    Matrix counting = filled(shape, integer(0));
    counting.at = [start = writer.size(first)](const Expr&, const Expr& column) {
      return binary(Op::add, start, column);
    };
    counting.range = {first, last};
    return Matrices{counting};
  };
  return result;
}

Value Evaluator::join(const std::string& function, Values parts) {
  const int axis = function == "vertcat" ? 0 : 1;
  if (parts.empty()) return host("empty()", Shape{0, 0}, false, true);
  std::erase_if(parts, [&, is_last = false](const Value& part) mutable {
    is_last = &part == &parts.back();
    return part.shape == Shape{0, 0} && !is_last;
  });
  for (const Value& part : parts) {
    if (part.is_tall() && part.axis == axis)
      fail("joining along the split dimension is outside the subset");
    if (has_tall(parts) && !part.is_tall())
      fail("a {} array cannot be joined to one that has the split dimension",
           sizes.text(part.shape));
  }
  Value whole_value = lift(function, parts, [axis](RowWriter& writer, const Matrices& x) {
                        return Matrices{joined(writer, x, axis)};
                      }).front();
  if (whole_value.small != nullptr &&
      std::ranges::all_of(parts, [](const Value& part) { return part.shape.is_scalar(); }))
    whole_value.small->elements = parts;
  return whole_value;
}

/// From `a, b, ...`, from `[a, b, ...]`, or from one side of a square.
Shape Evaluator::shape_from(const Values& arguments) {
  if (arguments.empty()) return {};
  const bool is_list = arguments.size() == 1 && arguments[0].small != nullptr &&
                       arguments[0].small->elements.size() > 1;
  const Values& sides = is_list ? arguments[0].small->elements : arguments;
  if (sides.size() > 3) fail("arrays of more than 3 dimensions are outside the subset");
  return {whole(sides[0]), whole(sides[sides.size() > 1 ? 1 : 0]),
          sides.size() > 2 ? whole(sides[2]) : 1};
}

Value Evaluator::fill(const std::string& function, Values arguments) {
  using Limits = std::numeric_limits<double>;
  const double number = is_one_of(function, " inf Inf ")     ? Limits::infinity()
                        : is_one_of(function, " nan NaN ")   ? Limits::quiet_NaN()
                        : is_one_of(function, " ones true ") ? 1
                                                             : 0;
  Value element = literal(number, function == "true" || function == "false");
  if (arguments.empty()) return element;
  const Values all = arguments;
  if (arguments.back().small != nullptr && arguments.back().small->word) {
    if (!is_one_of(*arguments.back().small->word, " single double "))
      fail("the class must be 'double' or 'single'");
    if (arguments.back().small->word == "single") element = apply("single", {element});
    arguments.pop_back();
  }
  const Shape shape = shape_from(arguments);
  if (sizes.has_split(shape.count())) {
    arguments.insert(arguments.begin(), element);
    return repeat(arguments);
  }
  Value result = host_call(function, all, 1, {shape}, element.is_logical).front();
  result.small->operands = arguments;
  result.small->operands.insert(result.small->operands.begin(), element);
  result.small->view = [shape](RowWriter& writer, const Matrices& x) {
    return Matrices{repeated(writer, x[0], shape)};
  };
  if (arguments.size() == 1 && !arguments[0].shape.is_scalar()) result.small->view = {};
  return result;
}

Value Evaluator::repeat(const Values& arguments) {
  const Value& tile = arguments[0];
  const Values counts(arguments.begin() + 1, arguments.end());
  Shape times = shape_from(counts);
  if (!sizes.has_split(times.count()) && tile.small != nullptr)
    return host_call("repmat", arguments, 1,
                     {Shape{tile.shape.rows * times.rows, tile.shape.columns * times.columns,
                            tile.shape.pages * times.pages}},
                     tile.is_logical)
        .front();
  const int axis = tile.is_tall() ? tile.axis : times.rows == sizes.split ? 0 : 1;
  if (tile.small != nullptr && times[axis] == sizes.split && tile.shape[axis] == 1) times[axis] = 1;
  if (sizes.has_split(times.count()) || (tile.is_tall() && times[axis] != 1) ||
      (tile.local && sizes.has_split(tile.shape.count())))
    fail("this would make an array whose split dimension is repeated, changed or there twice");
  const Rule rule = [times](RowWriter& writer, const Matrices& x) {
    return Matrices{repeated(writer, x[0], times)};
  };
  if (tile.local) return lift("repmat", {tile}, rule).front();
  // The counts are operands only so that the step waits for them.
  Values operands{tile};
  for (const Value& count : counts.size() == 1 && !counts[0].small->elements.empty()
                                ? counts[0].small->elements
                                : counts) {
    if (!sizes.is_firm(whole(count))) operands.push_back(count);
  }
  return lift_tall("repmat " + sizes.text(times) + std::to_string(axis), operands, rule,
                   !tile.is_tall() && axis == 1)
      .front();
}

Value Evaluator::size_along(const Value& value, int axis) {
  if (value.is_flat)
    return axis == 0 ? apply("numel", {[&] {
                               Value whole_value = value;
                               whole_value.is_flat = false;
                               return whole_value;
                             }()})
                     : literal(1);
  if (axis > 2) return literal(1);
  if (value.filter.step != nullptr && axis == value.axis)
    return over_rows("sum", {.shape = {sizes.split}, .is_logical = true, .tall = value.filter}, 1)
        .front();
  const bool is_measured = value.small != nullptr && value.small->handle != nullptr;
  return size_value(value.shape[axis],
                    is_measured ? fmt::format("extent({}, {})", value.small->text, axis) : "");
}

Values Evaluator::size_call(const std::string& function, const Values& arguments,
                            std::size_t count) {
  const Value& array = arguments[0];
  const auto side = [&](int axis) { return size_along(array, axis); };
  if (function == "size" && arguments.size() == 2 && count == 1 && arguments[1].small != nullptr &&
      arguments[1].small->number >= 1)
    return {side(static_cast<int>(std::min(*arguments[1].small->number, 9.0)) - 1)};
  if (arguments.size() != 1 || count > (function == "size" ? 3 : 1))
    fail("this form of `{}` is outside the subset", function);
  if (function == "rows" || function == "columns") return {side(function == "rows" ? 0 : 1)};
  Values sides{side(0), side(1)};
  if (count == 3 || array.shape.pages != 1) sides.push_back(side(2));
  if (count == 2 && sides.size() == 3) return {sides[0], apply("times", {sides[1], sides[2]})};
  if (function == "size") return count > 1 ? sides : Values{join("horzcat", sides)};
  Value total = sides[0];
  for (const Value& next : std::span(sides).subspan(1)) {
    const auto is_one = [](const Value& one) {
      return one.small->whole == 1 || one.small->number == 1;
    };
    total = is_one(next) ? total : is_one(total) ? next : apply("times", {total, next});
  }
  if (function == "isempty") return {apply("eq", {total, literal(0)})};
  if (function == "numel" || array.shape.is_vector()) return {total};
  if (array.is_tall() && array.filter.step == nullptr)
    assume(fmt::format("{} >= {}", sizes.host(sizes.split), sizes.host(array.width())),
           "`length` is not the split dimension");
  if (array.is_tall() && array.filter.step == nullptr) return {sides[array.axis]};
  return {
      apply("times", {apply("max", {join("horzcat", sides)}), apply("gt", {total, literal(0)})})};
}

Values Evaluator::host_only(const std::string& function, const Values& arguments,
                            std::size_t count) {
  if (has_tall(arguments) && function == "find")
    fail("`find` along the split dimension is outside the subset; use its mask as the subscript");
  if (has_tall(arguments))
    fail("`{}` with these arguments, along the split dimension, is outside the subset", function);
  if (has_local(arguments) || (is_random(function) && row_loop != nullptr))
    fail(
        "`{}` runs on the host, so it cannot depend on the row or on a loop inside that over the "
        "rows; compute it before, or swap the loops",
        function);
  const Shape first = arguments.empty() ? Shape{} : arguments[0].shape;
  std::vector<std::optional<Shape>> shapes;
  if (is_one_of(function, " inv chol eig det ") && sizes.differ(first.rows, first.columns))
    fail("`{}` needs a square matrix, not a {} one", function, sizes.text(first));
  if (is_one_of(function, shape_keepers)) shapes = {first, function == "sort" ? first : Shape{}};
  if (is_one_of(function, " det rank cond isscalar ")) shapes = {Shape{}};
  if (function == "eig")
    shapes = count == 1 ? decltype(shapes){Shape{first.rows}} : decltype(shapes){first, first};
  if (function == "pinv") shapes = {Shape{first.columns, first.rows}};
  if (function == "randperm" && arguments.size() == 2) shapes = {Shape{1, whole(arguments[1])}};
  const auto are_sides = [](const Value& one) {
    return !one.small->word && (one.shape.is_scalar() || !one.small->elements.empty());
  };
  const Values sides(
      arguments.begin() + (is_one_of(function, " reshape randi ") && !arguments.empty() ? 1 : 0),
      arguments.end());
  if (is_one_of(function, " eye rand randn randi reshape ") &&
      std::ranges::all_of(sides, are_sides))
    shapes = {shape_from(sides)};
  if (function == "eye" && !shapes.empty() && sizes.has_split(shapes[0]->count()))
    fail("`eye` along the split dimension is outside the subset");
  if (is_random(function)) schedule.keep_order();
  Values results = host_call(function, arguments, count, shapes, function == "isscalar");
  if (function == "chol" && arguments.size() == 1) results[0].small->triangle = Factors::upper;
  for (Value& result : results) result = as_tall(result);
  return results;
}

}  // namespace scfree::translate::matlab
