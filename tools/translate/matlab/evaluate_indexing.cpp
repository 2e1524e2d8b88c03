// Subscripts, to read and to assign.
#include <algorithm>

#include "matlab/evaluator.hpp"

namespace scfree::translate::matlab {
namespace {

std::string list_of(const Values& values) {
  std::string text;
  for (const Value& value : values) text += (text.empty() ? "" : ", ") + value.small->text;
  return "{" + text + "}";
}

bool is_mask(const Value& value) { return value.is_tall() && value.is_logical; }

/// Without the words, which no row can read.
Values numbers_of(Values values) {
  std::erase_if(values, is_colon);
  return values;
}

}  // namespace

bool takes_all(const Value& value) {
  const Step* step = value.filter.step == nullptr ? value.tall.step : nullptr;
  while (step != nullptr && step->function == "transpose") step = step->operands[0].tall.step;
  return is_colon(value) || (step != nullptr && step->function == "count");
}

/// A small number or range, as whole numbers whose bounds the host can check.
std::optional<Matrix> Evaluator::known_subscript(const Value& subscript) {
  if (subscript.small == nullptr || subscript.is_logical || !subscript.shape.is_scalar() ||
      subscript.small->word)
    return std::nullopt;
  const Size place = whole(subscript);
  Matrix matrix = scalar(sizes.expression(place));
  matrix.range = subscript.small->range.value_or(Interval{place, place});
  return matrix;
}

std::function<Subscripts(const Matrices&)> Evaluator::subscript_reader(const Values& subscripts,
                                                                       std::size_t skipped) {
  Subscripts known;
  std::vector<bool> colons;
  for (const Value& subscript : subscripts) {
    known.push_back(known_subscript(subscript));
    colons.push_back(is_colon(subscript));
  }
  return [=](const Matrices& operands) {
    Subscripts all = known;
    for (std::size_t i = 0, next = skipped; i < all.size(); ++i) {
      if (!colons[i] && !all[i]) all[i] = operands[next];
      next += colons[i] ? 0 : 1;
    }
    return all;
  };
}

/// A row reads a subscript that is not known to be a mask as numbers.
void Evaluator::assume_numbers(const Values& subscripts) {
  for (const Value& subscript : subscripts) {
    const Small* small = subscript.small;
    const bool is_list = small != nullptr && !small->is_range && !subscript.shape.is_scalar();
    const Handle* handle = subscript.is_tall() ? subscript.tall.step->source
                           : is_list           ? small->handle
                                               : nullptr;
    if (handle != nullptr && !subscript.is_logical)
      assume(fmt::format("!is_logical({})", handle->text()), "a mask is not declared logical");
  }
}

Subscripts Evaluator::local_subscripts(const Values& subscripts) {
  assume_numbers(subscripts);
  Matrices operands;
  for (const Value& subscript : numbers_of(subscripts)) operands.push_back(local_matrix(subscript));
  return subscript_reader(subscripts, 0)(operands);
}

Value Evaluator::extent(const Value& array, std::size_t place, std::size_t count) {
  if (count == 1) return apply("numel", {array});
  const Value side = size_along(array, static_cast<int>(place));
  return count == 2 && place == 1 && array.shape.pages != 1
             ? apply("times", {side, size_along(array, 2)})
             : side;
}

/// Nothing unless the subscripts keep the rows of a tall array, all or by a mask.
std::optional<Value> Evaluator::index_rows(const Value& array, Values subscripts) {
  if (array.sparse != nullptr) throw Unsupported(origin, "a sparse matrix can only be multiplied");
  if (subscripts.size() == 1 && is_colon(subscripts[0])) {
    if (array.width() == 1) return array.axis == 0 ? array : transpose(array);
    Value flat = array;
    flat.is_flat = true;
    return flat;
  }
  if (subscripts.size() == 1 && array.width() == 1)
    subscripts.insert(subscripts.begin() + 1 - array.axis, word(":"));
  if (subscripts.size() != 2 || array.is_flat || has_local(subscripts)) return std::nullopt;
  const Value rows = std::exchange(subscripts[array.axis], word(":"));
  if ((!takes_all(rows) && !is_mask(rows)) || has_tall(subscripts)) return std::nullopt;
  Value result = array;
  if (!is_colon(subscripts[1 - array.axis])) {
    if (subscripts[1 - array.axis].is_logical)
      subscripts[1 - array.axis] = apply("find", {subscripts[1 - array.axis]});
    assume_numbers(subscripts);
    result =
        lift_tall("index", {array, subscripts[1 - array.axis]},
                  [read = subscript_reader(subscripts, 1)](RowWriter& writer, const Matrices& x) {
                    return Matrices{indexed(writer, x[0], read(x))};
                  })
            .front();
  }
  if (!is_mask(rows)) return result;
  if (rows.width() != 1 || rows.filter.step != nullptr || array.filter.step != nullptr)
    fail("a mask must be one vector along the split dimension; join two with &");
  result.filter = rows.tall;
  result.one_hot = {};
  return result;
}

Value Evaluator::index(const Value& array, const Values& subscripts) {
  if (subscripts.empty()) return array;
  if (array.is_tall()) {
    if (const std::optional<Value> rows = index_rows(array, subscripts)) return *rows;
  }
  if (std::ranges::any_of(subscripts, is_mask))
    fail("a mask with the split dimension can only select whole rows, or be assigned to");
  if (has_tall(subscripts) || has_local(subscripts) || array.local) assume_numbers(subscripts);
  const Value table = array.is_tall() ? as_small(array) : array;
  Values operands = numbers_of(subscripts);
  operands.insert(operands.begin(), table);
  const Rule rule = [read = subscript_reader(subscripts, 1)](RowWriter& writer, const Matrices& x) {
    return Matrices{indexed(writer, x[0], read(x))};
  };
  if (has_local(operands)) return lift("index", operands, rule).front();
  if (const auto tall = std::ranges::find_if(subscripts, &Value::is_tall);
      tall != subscripts.end()) {
    const auto place = static_cast<int>(tall - subscripts.begin());
    const bool is_linear = subscripts.size() == 1;
    if (std::ranges::count_if(subscripts, &Value::is_tall) > 1 || place > 1 ||
        (!is_linear && tall->width() != 1))
      fail(
          "only one subscript, the first or the second, may have the split dimension, as a vector");
    const int axis = !is_linear ? place
                     : table.shape.is_vector() && !table.shape.is_scalar() && tall->width() == 1
                         ? (table.shape.rows == 1 ? 1 : 0)
                         : tall->axis;
    if (is_linear && axis != tall->axis)
      assume(sizes.host(table.shape.count()) + " != 1", "a vector of one element has no direction");
    return lift_tall(fmt::format("index {} of {}", place, subscripts.size()), operands, rule,
                     axis != tall->axis)
        .front();
  }
  const std::optional<Matrices> known = expected(rule, operands);
  std::optional<Shape> shape = known ? std::optional(known->front().shape) : std::nullopt;
  const bool is_slice = known &&
                        std::ranges::all_of(subscripts,
                                            [](const Value& one) {
                                              return one.shape.is_scalar() || one.small->is_range;
                                            }) &&
                        !array.is_tall();
  Value result = host(fmt::format("index({}, {})", table.small->text, list_of(subscripts)), shape,
                      array.is_logical, is_slice);
  for (const int axis : {0, 1}) {
    const bool is_kept =
        subscripts.size() == 2
            ? is_colon(subscripts[axis])
            : subscripts.size() == 1 && table.shape[axis] == 1 && !table.shape.is_scalar();
    if (!known && is_kept) result.shape[axis] = table.shape[axis];
  }
  if (is_slice && !result.shape.is_scalar()) {
    result.small->view = rule;
    result.small->operands = operands;
  }
  return as_tall(result);
}

Value Evaluator::assigned_on_host(const std::optional<Value>& array, const Values& subscripts,
                                  const Value& value) {
  if (has_tall(subscripts) || (value.is_tall() && value.filter.step == nullptr))
    fail("to assign along the split dimension, first give the array its size, as with zeros({}, k)",
         sizes.text(sizes.split));
  const Value given = as_small(value);
  const bool is_new = !array || array->shape.count() == 0;
  Value result = host(fmt::format("assigned({}, {}, {})", array ? array->small->text : "Value()",
                                  list_of(subscripts), given.small->text),
                      std::nullopt, given.is_logical && (is_new || array->is_logical));
  // It is expected to keep its shape, but for a side of 1 that a subscript goes beyond.
  for (const int axis : {0, 1, 2}) {
    const bool has_own = subscripts.size() > 1 && axis < std::min<int>(2, std::ssize(subscripts));
    const bool may_grow =
        is_new || (has_own ? array->shape[axis] == 1 && !is_colon(subscripts[axis]) &&
                                 subscripts[axis].small->number != 1
                           : axis == 1 && array->shape.is_scalar());
    if (!may_grow) result.shape[axis] = array->shape[axis];
  }
  return result;
}

Value Evaluator::assigned(const std::optional<Value>& array, const Values& subscripts,
                          const Value& value) {
  if (value.shape == Shape{0, 0}) fail("deleting elements is outside the subset");
  if (subscripts.empty()) fail("an assignment needs a subscript");
  const auto is_single = [](const Value& one) {
    return one.small != nullptr && one.small->number == 1;
  };
  const bool is_column = value.is_tall() && value.filter.step == nullptr &&
                         subscripts.size() == 2 && takes_all(subscripts[value.axis]) &&
                         value.width() == 1 && is_single(subscripts[1 - value.axis]);
  if (is_column && (!array || array->shape == value.shape)) {
    Value column = value;
    column.is_logical = value.is_logical && (!array || array->is_logical);
    column.one_hot = {};
    column.singles = array ? array->singles : Singles{};
    return column;
  }
  if (!array || !array->is_tall()) return assigned_on_host(array, subscripts, value);
  if (array->filter.step != nullptr || array->is_flat)
    fail("an array that a mask has selected cannot be assigned to");
  // A mask takes one number as true or false.
  if (array->is_logical && value.shape.is_scalar() && !value.is_logical)
    return assigned(array, subscripts, apply("logical", {value}));
  Values places = subscripts;
  if (places.size() == 1 && is_mask(places[0]) && places[0].shape == array->shape &&
      value.shape.is_scalar()) {
    return lift_tall("where", {places[0], value, *array},
                     [](RowWriter& writer, const Matrices& x) {
                       Matrix changed = where(writer, x[0], x[1], x[2]);
                       changed.singles = x[2].singles;
                       return Matrices{changed};
                     })
        .front();
  }
  if (places.size() == 1 && array->width() == 1)
    places.insert(places.begin() + 1 - array->axis, word(":"));
  const Value rows =
      places.size() == 2 ? std::exchange(places[array->axis], word(":")) : literal(0);
  if (!takes_all(rows) && !is_mask(rows) && !has_tall(subscripts) && !value.is_tall() &&
      array->width() == 1)
    return as_tall(assigned(as_small(*array), subscripts, value));
  if ((!takes_all(rows) && !(is_mask(rows) && rows.width() == 1)) || has_tall(places))
    fail("along the split dimension an assignment takes `:` or a mask");
  if (value.is_tall() ? value.filter != (is_mask(rows) ? rows.tall : Part{})
                      : !value.shape.is_scalar())
    fail("the value must be one number, or have the same rows as its place");
  const auto along_array = [&](Value one) {
    one.filter = {};
    return one.is_tall() && one.axis != array->axis && one.width() == 1 ? transpose(one) : one;
  };
  assume_numbers(places);
  Values operands{*array, along_array(value), is_mask(rows) ? along_array(rows) : literal(1)};
  std::ranges::copy(numbers_of(places), std::back_inserter(operands));
  return lift_tall("assign", operands,
                   [read = subscript_reader(places, 3)](RowWriter& writer, const Matrices& x) {
                     Matrix own = writer.storage("changed", x[0].shape, writer.loops.real);
                     writer.store(own, x[0]);
                     const Matrix place = indexed(writer, own, read(x));
                     writer.store(place,
                                  where(writer, x[2], fitted(writer, x[1], place.shape), place));

                     own.is_logical = x[0].is_logical && x[1].is_logical;
                     own.singles = x[0].singles;

                     return Matrices{own};
                   })
      .front();
}

}  // namespace scfree::translate::matlab
