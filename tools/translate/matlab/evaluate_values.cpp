// Makes values, converts between their kinds, and applies a rule to operands of any kind.
#include <algorithm>
#include <cmath>

#include "emit/names.hpp"
#include "emit/printer.hpp"
#include "matlab/evaluator.hpp"

namespace scfree::translate::matlab {

Value local(const Matrix& matrix) {
  return {.shape = matrix.shape, .is_logical = matrix.is_logical, .local = matrix};
}

bool is_colon(const Value& value) { return value.small != nullptr && value.small->word == ":"; }

Evaluator::Evaluator(std::string path, Symbols& symbols, Type real)
    : origin{std::move(path)},
      sizes(symbols),
      given_count(sizes.symbol("given", "split.given_count()", true, Type::i64)),
      loops{&symbols, &sizes, real, symbols.hidden("row", Type::i64), nullptr},
      schedule(sizes) {
  loops.fault = outer_array(loops, "fault", "{\"fault\", &fault, 1}", integer(sizeof(int)));
  loops.first_row =
      sizes.expression(sizes.symbol("first", "split.own().begin", true, Type::i64), Type::i64);
  loops.end_row =
      sizes.expression(sizes.symbol("end", "split.own().end", true, Type::i64), Type::i64);
}

bool Evaluator::has_local(const Values& values) {
  return std::ranges::any_of(values, [](const Value& value) { return value.local.has_value(); });
}

bool Evaluator::has_tall(const Values& values) {
  return std::ranges::any_of(values, &Value::is_tall);
}

Value Evaluator::literal(double number, bool is_logical) {
  const std::string text = is_logical
                               ? fmt::format("truth({})", number != 0)
                               : fmt::format("Value({})", host_text(real(number, Type::f64)));
  return {.is_logical = is_logical,
          .small = &smalls_.emplace_back(Small{.text = text, .number = number})};
}

Value Evaluator::word(const std::string& text, bool is_function) {
  const std::string value =
      fmt::format(fmt::runtime(is_function ? "call(\"str2func\", {{text({})}})" : "text({})"),
                  string_literal(text));
  return {.small = &smalls_.emplace_back(Small{.text = value, .word = text})};
}

Value Evaluator::small_in(Handle* handle, const std::optional<Shape>& shape, bool is_logical) {
  const auto side = [&](int axis) {
    return sizes.symbol(fmt::format("{}{}", axis == 0 ? "rows" : "columns", handle->id),
                        fmt::format("extent({}, {})", handle->text(), axis), false);
  };
  return {.shape = shape ? *shape : Shape{side(0), side(1)},
          .is_logical = is_logical,
          .small = &smalls_.emplace_back(Small{handle, handle->text()})};
}

Value Evaluator::host(const std::string& text, const std::optional<Shape>& shape, bool is_logical,
                      bool is_removable) {
  Handle* handle = schedule.handle("Value", "value");
  schedule.line(fmt::format("{} = {};", handle->text(), text), {handle}, is_removable);
  return small_in(handle, shape, is_logical);
}

Value Evaluator::tall_in(Handle* handle, const Shape& shape, int axis, bool is_logical) {
  Step& step = steps_.emplace_back(Step{.names = {handle->name},
                                        .line = origin.line,
                                        .shapes = {shape.with(axis, 1)},
                                        .stored = handle});
  return {.shape = shape,
          .is_logical = is_logical,
          .tall = {&step},
          .axis = axis,
          .singles = is_logical ? Singles{} : Singles{handle->text()}};
}

Value Evaluator::size_value(const Size& size, const std::string& text) {
  if (text.empty() && size.constant()) return literal(static_cast<double>(*size.constant()));
  Value value =
      host(fmt::format("Value({})", text.empty() ? sizes.host(size) : text), Shape{}, false, true);
  value.small->whole = size;
  if (!text.empty() && text != sizes.host(size))
    assume(fmt::format("{} == {}", text, sizes.host(size)), "a size of 1 has changed a shape");
  return value;
}

void Evaluator::assume(const std::string& condition, std::string_view reason) {
  schedule.line(fmt::format("assume({}, {}, {});", condition, origin.line, string_literal(reason)));
}

std::string Evaluator::single_text(const Singles& singles) {
  return singles.empty() ? "false" : fmt::format("is_single({})", fmt::join(singles, ", "));
}

Handle* Evaluator::stored(const Value& value) {
  if (value.sparse != nullptr) throw Unsupported(origin, "a sparse matrix can only be multiplied");
  return schedule.store(value, origin.line);
}

std::string Evaluator::fetched(const Value& value, std::string_view combine) {
  return fmt::format("as_class(split.{0}({1}.gather({2}), {2}), {3}, {4})", combine,
                     stored(value)->text(), value.axis, single_text(value.singles),
                     value.is_logical);
}

int Evaluator::result_axis(const Value& value) const {
  if (value.filter.step != nullptr || value.is_flat) return no_axis;
  return value.is_tall() ? value.axis : sizes.split_axis(value.shape);
}

std::string Evaluator::result_text(const Value& value) {
  const int axis = result_axis(value);
  if (axis == no_axis) return as_small(value).small->text;
  if (value.is_tall() && value.tall.step->on_host == nullptr)
    return fetched(value, "result_from_own");
  return fmt::format("split.result_from_whole({}, {})", as_small(value).small->text, axis);
}

Value Evaluator::as_small(const Value& value) {
  if (value.local) fail("this must be the same for every row");
  if (!value.is_tall()) return value;
  const Step& step = *value.tall.step;
  Value whole_value;
  if (step.on_host != nullptr) {
    whole_value = small_in(step.on_host, value.shape, value.is_logical);
  } else {
    whole_value = host(fetched(value, "gathered"), value.shape, value.is_logical);
  }
  if (value.filter.step != nullptr) {
    const Value mask = as_small({.shape = {sizes.split}, .is_logical = true, .tall = value.filter});
    const std::string& rows = mask.small->text;
    whole_value = host(
        fmt::format("index({}, {{{}, {}}})", whole_value.small->text,
                    value.axis == 0 ? rows : "text(\":\")", value.axis == 0 ? "text(\":\")" : rows),
        std::nullopt, value.is_logical);
  }
  return value.is_flat ? host(fmt::format("index({}, {{text(\":\")}})", whole_value.small->text),
                              std::nullopt, value.is_logical)
                       : whole_value;
}

Value Evaluator::as_tall(const Value& value) { return rows_from(value, sizes.split, "own"); }

Value Evaluator::tall_argument(const Value& value) {
  Value tall = rows_from(value, given_count, "given");
  if (!tall.is_tall()) return tall;
  const Value all = host(fmt::format("split.whole_argument({}, {})", value.small->text, tall.axis),
                         value.shape, value.is_logical, true);
  tall.tall.step->on_host = all.small->handle;
  all.small->handle->name = value.small->handle->name;
  all.small->handle->is_named = true;
  return tall;
}

Value Evaluator::rows_from(const Value& value, const Size& count, std::string_view part) {
  const Shape& shape = value.shape;
  if (value.small == nullptr || value.small->handle == nullptr || !sizes.has_split(shape.count()))
    return value;
  const int axis = sizes.split_axis(shape);
  if (axis == no_axis || shape.pages != 1)
    fail(
        "a {} array is outside the subset: the split dimension must be the rows or the columns of "
        "a matrix",
        sizes.text(shape));
  const Shape given = shape.with(axis, count);
  Handle* rows = schedule.handle("Rows", value.small->handle->name);
  rows->is_named = value.small->handle->is_named;
  schedule.line(
      fmt::format("{} = Rows({}, {}, {}, {}, split.{}());", rows->text(), value.small->text, axis,
                  sizes.host(given.rows), sizes.host(given.columns), part),
      {rows}, true);
  Value tall = tall_in(rows, shape, axis, value.is_logical);
  tall.tall.step->on_host = tall.tall.step->source = value.small->handle;
  if (!value.is_logical) tall.singles = {value.small->text};
  return tall;
}

Size Evaluator::whole(const Value& value) {
  if (value.small == nullptr || !value.shape.is_scalar() || value.small->word)
    fail("a size or a bound must be one number that is the same for every row");
  Small& small = *value.small;
  if (small.number && std::abs(*small.number) < 1e9 && *small.number == std::round(*small.number))
    return static_cast<std::int64_t>(*small.number);
  if (!small.whole && small.derive_whole) small.whole = small.derive_whole();
  if (!small.whole)
    small.whole = sizes.symbol(small.handle != nullptr ? small.handle->name : "count",
                               fmt::format("whole({})", small.text), false);
  return *small.whole;
}

Matrix Evaluator::local_matrix(const Value& value) {
  if (value.local) return *value.local;
  const Value small = as_small(value);
  row_loop->operands.push_back(small);
  row_loop->inputs.emplace_back();
  row_loop->writer.origin = origin;
  return matrix_of(row_loop->writer, small);
}

Matrices Evaluator::try_rule(const Rule& rule, const Values& operands, RowWriter& writer) {
  Matrices rows;
  for (const Value& operand : operands) {
    Matrix& row =
        rows.emplace_back(operand.is_tall() ? writer.storage("row", operand.row_shape(), loops.real)
                                            : matrix_of(writer, operand));
    row.is_logical = operand.is_logical;
    if (operand.is_tall()) row.singles = operand.singles;
  }
  return rule(writer, rows);
}

std::optional<Matrices> Evaluator::expected(const Rule& rule, const Values& operands) {
  try {
    RowWriter writer(loops, origin);
    return try_rule(rule, operands, writer);
  } catch (const Unsupported&) {
    return std::nullopt;
  }
}

Values Evaluator::host_call(const std::string& function, const Values& arguments, std::size_t count,
                            const std::vector<std::optional<Shape>>& shapes, bool is_logical) {
  std::vector<std::string> texts;
  texts.reserve(arguments.size());
  for (const Value& argument : arguments) texts.push_back(argument.small->text);
  const auto shape = [&](std::size_t i) { return i < shapes.size() ? shapes[i] : std::nullopt; };
  const std::string call =
      fmt::format("{}, {{{}}}", string_literal(function), fmt::join(texts, ", "));
  if (count == 1)
    return {host(fmt::format("{}({})", is_random(function) ? "draw" : "call", call), shape(0),
                 is_logical)};
  Values results;
  std::vector<Handle*> handles;
  texts.clear();
  for (std::size_t i = 0; i < count; ++i) {
    results.push_back(small_in(handles.emplace_back(schedule.handle("Value", "value")), shape(i),
                               is_logical && i == 0));
    texts.push_back("&" + handles.back()->text());
  }
  schedule.line(fmt::format("call({}, {{{}}});", call, fmt::join(texts, ", ")), handles);
  return results;
}

Values Evaluator::lift(const std::string& function, const Values& operands, const Rule& rule,
                       std::size_t count) {
  if (has_local(operands)) {
    Matrices matrices;
    for (const Value& operand : operands) {
      if (operand.is_tall()) fail("inside a loop over the rows, take one row of this, as X(i, :)");
      matrices.push_back(local_matrix(operand));
    }
    row_loop->writer.origin = origin;
    Values results;
    for (const Matrix& result : rule(row_loop->writer, matrices)) results.push_back(local(result));
    return results;
  }
  if (has_tall(operands)) return lift_tall(function, operands, rule);
  const std::optional<Matrices> results = expected(rule, operands);
  std::vector<std::optional<Shape>> shapes;
  for (const Matrix& result : results.value_or(Matrices{})) shapes.emplace_back(result.shape);
  return host_call(function, operands, count, shapes, results && results->front().is_logical);
}

Values Evaluator::new_step(Step step, const Values& results) {
  step.line = origin.line;
  for (const Value& result : results) step.shapes.push_back(result.shape.with(result.axis, 1));
  step.names.resize(results.size());
  Values made = results;
  Step* own = &steps_.emplace_back(std::move(step));
  for (std::size_t i = 0; i < made.size(); ++i) made[i].tall = {own, i};
  return made;
}

// The rule sees one row of each tall operand, so the split dimension is 1 to it.
Values Evaluator::lift_tall(const std::string& key, Values operands, const Rule& rule, bool turns) {
  const auto first = std::ranges::find_if(operands, &Value::is_tall);
  const Value model = first != operands.end() ? *first : Value{};
  std::string identity = key;
  for (const Value& operand : operands) {
    if (operand.sparse != nullptr)
      throw Unsupported(origin, "a sparse matrix can only be multiplied");
    if (operand.is_tall() && operand.axis != model.axis)
      fail(
          "the shapes {} and {} do not agree, or would make a matrix with the split dimension "
          "twice",
          sizes.text(model.shape), sizes.text(operand.shape));
    if (operand.is_tall() && (operand.filter != model.filter || operand.is_flat != model.is_flat))
      fail("these arrays are selected by different masks; write the same mask for each");
    if (model.is_flat && !operand.is_tall() && !operand.shape.is_scalar())
      fail("A(:) can be combined only with a number, or with another B(:)");
    const Small* small = operand.small;
    identity += small != nullptr && small->handle == nullptr
                    ? " " + small->text
                    : fmt::format(" {} {} {}", fmt::ptr(small), fmt::ptr(operand.tall.step),
                                  operand.tall.result);
  }
  identity += fmt::format(" {} {}", fmt::ptr(model.filter.step), model.is_flat);
  if (known_steps_.contains(identity)) return known_steps_.at(identity);

  RowWriter writer(loops, origin);
  const int axis = turns ? 1 - model.axis : model.axis;
  Values results;
  for (const Matrix& row : try_rule(rule, operands, writer)) {
    if (row.shape[axis] != 1 || row.shape.pages != 1 ||
        (model.is_flat && row.shape != model.row_shape()))
      fail("the shapes {} and {} do not agree", sizes.text(model.shape),
           sizes.text(operands[operands.back().is_tall() ? 0 : operands.size() - 1].shape));
    results.push_back({.shape = row.shape.with(axis, sizes.split),
                       .is_logical = row.is_logical,
                       .axis = axis,
                       .singles = row.singles,
                       .filter = model.filter,
                       .is_flat = model.is_flat});
  }
  Step step{.function = key,

            .operands = std::move(operands),
            .rule = rule,
            .is_costly = writer.has_loop};
  if (model.filter.step != nullptr && writer.may_fault) {
    step.operands.push_back(value_of(model.filter));
    step.rule = [rule](RowWriter& own, Matrices rows) {
      own.guard = rows.back().first();
      rows.pop_back();
      Matrices made = rule(own, rows);
      own.guard = nullptr;
      return made;
    };
  }
  return known_steps_[identity] = new_step(std::move(step), results);
}

}  // namespace scfree::translate::matlab
