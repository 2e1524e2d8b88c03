#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "matlab/row_functions.hpp"
#include "matlab/syntax.hpp"

namespace scfree::translate::matlab {
namespace {

using Operands = std::vector<Expr>;

const std::map<std::string_view, Op>& operators() {
  static const std::map<std::string_view, Op> all{
      {"plus", Op::add},       {"minus", Op::subtract},   {"times", Op::multiply},
      {"rdivide", Op::divide}, {"lt", Op::less},          {"le", Op::less_equal},
      {"gt", Op::greater},     {"ge", Op::greater_equal}, {"eq", Op::equal},
      {"ne", Op::not_equal},   {"and", Op::logical_and},  {"or", Op::logical_or}};
  return all;
}

/// Beyond these the result is complex.
const std::map<std::string_view, std::pair<double, double>>& domains() {
  constexpr double any = std::numeric_limits<double>::infinity();
  static const std::map<std::string_view, std::pair<double, double>> all{
      {"sqrt", {0, any}},   {"log", {0, any}},   {"log2", {0, any}},   {"log10", {0, any}},
      {"log1p", {-1, any}}, {"asin", {-1, 1}},   {"acos", {-1, 1}},    {"atanh", {-1, 1}},
      {"acosh", {1, any}},  {"gamma", {0, any}}, {"gammaln", {0, any}}};
  return all;
}

constexpr std::string_view logical_functions =
    " lt le gt ge eq ne and or xor not isnan isinf isfinite logical ";

class Element {
 public:
  Element(RowWriter& writer, std::string_view name) : writer_(&writer), name_(name) {
    if (domains().contains(name) || name == "power") note_fault_ = writer.fault_noter();
  }

  Expr of(const Operands& x) const {
    if (operators().contains(name_)) return arithmetic(operators().at(name_), x[0], x[1]);
    if (name_ == "ldivide") return arithmetic(Op::divide, x[1], x[0]);
    if (name_ == "not") return unary(Op::logical_not, x[0]);
    if (name_ == "logical") return convert(x[0], Type::truth);
    if (name_ == "xor")
      return binary(Op::not_equal, convert(x[0], Type::truth), convert(x[1], Type::truth));
    if (name_ == "double" || name_ == "uplus" || name_ == "full" || name_ == "real") return x[0];
    const Expr a = named(writer_->floating(x[0]));
    if (x.size() == 2) return of_two(a, named(writer_->floating(x[1])));
    const Expr infinity = real(std::numeric_limits<double>::infinity(), a->type);
    if (name_ == "single") return convert(convert(a, Type::f32), a->type);
    if (name_ == "uminus") return unary(Op::negate, a);
    if (name_ == "isnan") return binary(Op::not_equal, a, a);
    if (name_ == "isinf") return binary(Op::equal, call("abs", a->type, {a}), infinity);
    if (name_ == "isfinite") return binary(Op::less, call("abs", a->type, {a}), infinity);
    if (name_ == "sign")
      return choose(binary(Op::greater, a, integer(0)), integer(1),
                    choose(binary(Op::less, a, integer(0)), integer(-1), a));
    if (domains().contains(name_)) {
      const auto [least, greatest] = domains().at(name_);
      const Expr above =
          std::isinf(greatest) ? integer(0) : binary(Op::greater, a, real(greatest, a->type));
      note_fault_(binary(Op::logical_or, binary(Op::less, a, real(least, a->type)), above));
    }
    return call(name_ == "fix"       ? "trunc"
                : name_ == "gamma"   ? "tgamma"
                : name_ == "gammaln" ? "lgamma"
                                     : name_,
                a->type, {a});
  }

 private:
  Expr named(const Expr& value) const {
    return value->operands.empty() || value->op == Op::load ? value
                                                            : writer_->variable("value", value);
  }

  /// Loop counters stay integers under + and -, so that subscripts made of them need no check.
  Expr arithmetic(Op op, const Expr& a, const Expr& b) const {
    if (op != Op::multiply && op != Op::divide) return binary(op, a, b);
    return binary(op, is_floating(b->type) ? a : writer_->floating(a), b);
  }

  Expr of_two(const Expr& a, const Expr& b) const {
    const Type type = common_type(a->type, b->type);
    if (name_ == "min" || name_ == "max") return call("f" + name_, type, {a, b});
    if (name_ == "power") return power(a, b);
    if (name_ == "atan2" || name_ == "hypot") return call(name_, type, {a, b});
    return remainder(a, b, type);
  }

  /// As Octave's, which takes a quotient that is all but whole for a whole one.
  Expr remainder(const Expr& a, const Expr& b, Type type) const {
    const auto of = [&](const char* function, const Expr& x) { return call(function, type, {x}); };
    const Expr quotient = named(binary(Op::divide, a, b));
    const Expr nearest = named(of("round", quotient));
    const Expr epsilon = real(type == Type::f32 ? std::numeric_limits<float>::epsilon()
                                                : std::numeric_limits<double>::epsilon(),
                              type);
    const Expr is_multiple = binary(
        Op::logical_and, binary(Op::not_equal, of("round", b), b),
        binary(Op::less,
               of("abs", binary(Op::divide, binary(Op::subtract, quotient, nearest), nearest)),
               epsilon));
    const Expr rest = binary(
        Op::subtract, a, binary(Op::multiply, b, of(name_ == "mod" ? "floor" : "trunc", quotient)));
    const Expr result =
        call("copysign", type, {choose(is_multiple, integer(0), rest), name_ == "mod" ? b : a});
    return name_ == "mod" ? choose(binary(Op::equal, b, integer(0)), a, result) : result;
  }

  Expr power(const Expr& a, const Expr& b) const {
    const bool is_known = b->op == Op::constant;
    if (is_known && b->real == 2) return binary(Op::multiply, a, a);
    if (is_known && b->real == 3) return binary(Op::multiply, binary(Op::multiply, a, a), a);
    if (is_known && b->real == -1) return binary(Op::divide, integer(1), a);
    if (!is_known || b->real != std::round(b->real)) {
      note_fault_(binary(Op::logical_and, binary(Op::less, a, integer(0)),
                         binary(Op::not_equal, b, call("round", b->type, {b}))));
    }
    return call("pow", common_type(a->type, b->type), {a, b});
  }

  RowWriter* writer_;
  std::string name_;
  std::function<void(const Expr&)> note_fault_;
};

/// Gives all of `operands` one shape, and returns it.
Shape expand(RowWriter& writer, Matrices& operands) {
  const Sizes& sizes = *writer.loops.sizes;
  Shape shape;
  for (const Matrix& operand : operands) {
    const std::string problem = fmt::format("the shapes {} and {} do not agree", sizes.text(shape),
                                            sizes.text(operand.shape));
    for (const int axis : {0, 1, 2}) {
      if (operand.shape[axis] != 1)
        shape[axis] = shape[axis] == 1 ? operand.shape[axis]
                                       : writer.common(shape[axis], operand.shape[axis], problem);
    }
  }
  for (Matrix& operand : operands) {
    const bool has_rows = operand.shape.rows != 1;
    const bool has_columns = operand.shape.columns * operand.shape.pages != 1;
    if (has_columns && shape.pages != 1 &&
        (operand.shape.pages == 1 || operand.shape.columns != shape.columns))
      writer.unsupported("arrays of 3 dimensions expand only outside the split dimension");
    if (has_rows != (shape.rows != 1) || has_columns != (shape.columns * shape.pages != 1))
      operand = writer.settled(operand);
    operand.at = [=, at = operand.at](const Expr& row, const Expr& column) {
      return at(has_rows ? row : integer(0), has_columns ? column : integer(0));
    };
  }
  return shape;
}

}  // namespace

bool is_elementwise(std::string_view name, std::size_t count) {
  if (count == 2)
    return operators().contains(name) ||
           is_one_of(name, " ldivide power xor min max atan2 hypot mod rem ");
  return count == 1 && (domains().contains(name) ||
                        is_one_of(name,
                                  " uminus uplus not logical double single full real isnan isinf "
                                  "isfinite sign abs exp expm1 sin cos tan"
                                  " atan sinh cosh tanh asinh floor ceil round fix erf erfc "));
}

Matrix elementwise(RowWriter& writer, std::string_view name, Matrices operands) {
  if (is_one_of(name, " and or xor not logical ")) {
    for (Matrix& operand : operands) operand = writer.tested(operand);
  }
  Matrix result{.shape = expand(writer, operands),
                .at = {},
                .is_logical = is_one_of(name, logical_functions)};
  for (const Matrix& operand : operands) {
    if (!result.is_logical && name != "double")
      result.singles.insert(operand.singles.begin(), operand.singles.end());
  }
  if (name == "single") result.singles = {"1.0F"};
  if (is_one_of(name, " min max full real uplus "))
    result.is_logical = std::ranges::all_of(operands, &Matrix::is_logical);
  const auto& first = operands.front().range;
  const auto& last = operands.back().range;
  if (first && last && name == "plus")
    result.range = {first->begin + last->begin, first->end + last->end};
  if (first && last && name == "minus")
    result.range = {first->begin - last->end, first->end - last->begin};
  // Singles that are computed as doubles must still compare as singles.
  Singles compared = operands.front().singles;
  compared.insert(operands.back().singles.begin(), operands.back().singles.end());
  const bool may_round =
      is_one_of(name, " lt le gt ge eq ne ") && writer.loops.real == Type::f64 && !compared.empty();
  const Expr rounds = may_round ? writer.is_single(compared) : nullptr;
  result.at = [element = Element(writer, name), operands, rounds](const Expr& row,
                                                                  const Expr& column) {
    Operands values;
    for (const Matrix& operand : operands) values.push_back(operand.at(row, column));
    const auto is_floats = [](const Expr& value) { return is_floating(value->type); };
    if (!rounds || !std::ranges::all_of(values, is_floats)) return element.of(values);
    const Expr exact = element.of(values);
    for (Expr& value : values) value = convert(value, Type::f32);
    return convert(choose(rounds, element.of(values), exact), Type::truth);
  };
  return result;
}

Matrix where(RowWriter& writer, const Matrix& mask, const Matrix& yes, const Matrix& no) {
  Matrices parts{mask, yes, no};
  Matrix result{.shape = expand(writer, parts),
                .at = {},
                .is_logical = yes.is_logical && no.is_logical,
                .singles = yes.singles};
  result.singles.insert(no.singles.begin(), no.singles.end());
  result.at = [parts](const Expr& row, const Expr& column) {
    const Expr condition = parts[0].at(row, column);
    const Expr chosen = parts[1].at(row, column);
    return choose(condition, chosen, parts[2].at(row, column));
  };
  return result;
}

}  // namespace scfree::translate::matlab
