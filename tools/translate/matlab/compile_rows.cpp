// A loop over the split dimension: its body becomes IR, and it becomes a step.
#include <algorithm>
#include <utility>

#include "ir/jumps.hpp"
#include "matlab/compiler.hpp"
#include "matlab/liveness.hpp"

namespace scfree::translate::matlab {
namespace {

/// Those that one statement assigns, whole, and whose earlier values nothing needs.
NameSet assigned_once(const Commands& body, const NameSet& excluded) {
  const std::multiset<std::string> assigned = names_assigned(body);
  NameSet names;
  for (const Command& command : body) {
    const bool is_plain = command.kind == Command::Kind::assign;
    for (const Term& target : command.targets) {
      if (is_plain && target.kind == Term::Kind::name && assigned.count(target.name) == 1 &&
          !excluded.contains(target.name))
        names.insert(target.name);
    }
  }
  return names;
}

void remove_stores(Block& block, const SymbolSet& arrays) {
  std::erase_if(block, [&](const Statement& one) {
    return one.kind == Kind::assign && arrays.contains(symbol_of(*one.target));
  });
  for (Statement& statement : block) {
    remove_stores(statement.body, arrays);
    remove_stores(statement.otherwise, arrays);
  }
}

}  // namespace

RowWriter& Compiler::writer() {
  evaluator_.row_loop->writer.origin = evaluator_.origin;
  return evaluator_.row_loop->writer;
}

/// What a loop over the rows writes that outlasts a row.
struct Compiler::RowOutputs {
  std::map<std::string, Value> rows{};
  std::map<std::string, Handle*> totals{};
  SymbolSet reductions{};  ///< The totals that something reads after it.
};

/// Where a row writes a variable that had `value` before the loop.
Matrix Compiler::place_outside(const std::string& name, const Value& value, const Command& loop,
                               RowOutputs& outputs) {
  const Sizes& sizes = evaluator_.sizes;
  const Loops& loops = evaluator_.loops;
  Matrix place;
  if (value.is_tall()) {
    place = writer().storage(name, value.row_shape(), loops.real);
    writer().store(place, row_input(value));
    place.singles = value.singles;
    outputs.rows[name] = value;
  } else {
    Handle* handle = outputs.totals[name] = evaluator_.schedule.handle("Value", name);
    evaluator_.schedule.line(
        fmt::format("{} = totals_from({}, {{{}, {}, {}}});", handle->text(), value.small->text,
                    sizes.host(value.shape.rows), sizes.host(value.shape.columns),
                    sizes.host(value.shape.pages)),
        {handle});
    const Function& function = *callers_.back();
    Array* array =
        outer_array(loops, name, fmt::format("memory({})", handle->text()),
                    sizes.expression(value.shape.count() * bytes_of(Type::f64), Type::i64));
    array->is_read_later = std::ranges::count(function.results, name) > 0 ||
                           count_uses(function.body, name) > count_uses(loop.body, name);
    if (array->is_read_later) outputs.reductions.insert(array);
    place = matrix_in(array, Type::f64, value.shape, sizes, integer(0));
    if (value.small->handle != nullptr) place.singles = {value.small->text};
  }
  place.is_logical = value.is_logical;
  return place;
}

void Compiler::run_row_loop(const Command& command) {
  RowLoop loop{RowWriter(evaluator_.loops, evaluator_.origin)};
  evaluator_.row_loop = &loop;
  const Variables before = variables_;
  const std::multiset<std::string> assigned = names_assigned(command.body);
  const std::string& index = command.targets[0].name;
  if (assigned.contains(index))
    evaluator_.fail("the loop over the rows must not change `{}`", index);
  frame_ = {.constants = assigned_once(command.body, command.live_at_head),
            .row = convert(binary(Op::add, read(evaluator_.loops.row), integer(1)), Type::f64)};
  RowOutputs outputs;
  for (const std::string& name : NameSet(assigned.begin(), assigned.end())) {
    const auto old = before.find(name);
    variables_.erase(name);
    if (!command.live_at_head.contains(name) && !command.live_after.contains(name)) continue;
    if (old == before.end() || (old->second.small != nullptr && old->second.small->is_unset)) {
      evaluator_.fail(
          "`{}` has no value before the loop over the rows: preallocate it, as with zeros; or if "
          "it is a temporary, set it at the start of each row",
          name);
    }
    frame_.fixed.insert(name);
    frame_.constants.erase(name);
    variables_[name] = local(place_outside(name, old->second, command, outputs));
  }
  frame_.rows = outputs.rows;
  variables_[index] = local(scalar(frame_.row));

  const Targets outer = std::exchange(targets_, {});
  const int label = ++labels_;
  std::vector<Variables> ends;
  targets_.on_continue =
      jump_in_row({.kind = Kind::jump, .origin = evaluator_.origin, .step = label}, ends);
  targets_.on_break = targets_.on_return = [&] {
    evaluator_.fail("this leaves the loop over the rows, so each row depends on those before it");
  };
  Block body = without_jumps(nested(command.body, ends), label, *evaluator_.loops.symbols);
  append(loop.writer.block, std::move(body));
  meet(ends, frame_.fixed);
  targets_ = outer;
  evaluator_.row_loop = nullptr;
  frame_ = {};
  const Variables inside = std::exchange(variables_, before);
  for (const std::string& name : assigned) variables_.erase(name);
  finish_row_loop(command, loop, outputs, inside);
  variables_[index] = evaluator_.size_value(evaluator_.sizes.split);
}

/// Makes a step of the loop, and runs its reductions. `inside` has the variables at a row's end.
void Compiler::finish_row_loop(const Command& command, const RowLoop& loop,
                               const RowOutputs& outputs, const Variables& inside) {
  Matrices rows;
  Values results;
  for (const auto& [name, old] : outputs.rows) {
    const Matrix& row = rows.emplace_back(*inside.at(name).local);
    results.push_back({.shape = old.shape,
                       .is_logical = row.is_logical,
                       .axis = old.axis,
                       .singles = row.singles});
  }
  if (rows.empty()) {
    rows.push_back(scalar(integer(0)));
    results.push_back({.shape = {evaluator_.sizes.split}});
  }
  const auto rule_with = [&](Block block) -> Rule {
    return [block = std::move(block), inputs = loop.inputs, assumptions = loop.writer.assumptions,
            rows](RowWriter& writer, const Matrices& operands) {
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (inputs[i]) writer.store(*inputs[i], operands[i]);
      }
      append(writer.block, block);
      writer.assumptions.insert(writer.assumptions.end(), assumptions.begin(), assumptions.end());
      return rows;
    };
  };
  Block pure = loop.writer.block;
  remove_stores(pure, outputs.reductions);
  results = evaluator_.new_step({.operands = loop.operands,
                                 .rule = rule_with(pure),
                                 .is_costly = true,
                                 .rule_with_effects = rule_with(loop.writer.block)},
                                results);
  std::size_t next = 0;
  for (const auto& entry : outputs.rows) set(entry.first, results[next++]);
  std::vector<Handle*> changed;
  changed.reserve(outputs.totals.size());
  for (const auto& entry : outputs.totals) changed.push_back(entry.second);
  if (!outputs.reductions.empty())
    evaluator_.schedule.run({.line = command.line,
                             .purpose = "loop",
                             .operands = {results[0]},
                             .effects = results[0].tall.step},
                            changed);
  for (const auto& [name, handle] : outputs.totals) {
    const Matrix& place = *inside.at(name).local;
    set(name, evaluator_.host(fmt::format("as_class({}, {}, {})", handle->text(),
                                          Evaluator::single_text(place.singles), place.is_logical),
                              place.shape, place.is_logical));
  }
}

Matrix Compiler::row_input(const Value& array) {
  RowLoop& loop = *evaluator_.row_loop;
  if (array.sparse != nullptr)
    throw Unsupported(evaluator_.origin, "a sparse matrix can only be multiplied");
  if (array.filter.step != nullptr || array.is_flat)
    evaluator_.fail("a loop over the rows cannot take them from an array that a mask has selected");
  const auto known = std::ranges::find(loop.operands, array.tall, &Value::tall);
  if (known != loop.operands.end()) return *loop.inputs[known - loop.operands.begin()];
  Matrix row =
      writer().storage(array.tall.name() + "_row", array.row_shape(), evaluator_.loops.real);
  row.is_logical = array.is_logical;
  row.singles = array.singles;
  loop.operands.push_back(array);
  loop.inputs.emplace_back(row);
  return row;
}

std::optional<Matrix> Compiler::own_row(const Term& term) {
  if (evaluator_.row_loop == nullptr || term.kind != Term::Kind::apply) return std::nullopt;
  const bool is_written = frame_.rows.contains(term.name);
  const Value array = is_written ? frame_.rows.at(term.name) : variables_.at(term.name);
  const std::size_t count = term.operands.size();
  if (!array.is_tall() || (count != 2 && (count != 1 || array.width() != 1))) return std::nullopt;
  const std::size_t place = count == 1 ? 0 : array.axis;
  const auto index = variables_.find(term.operands[place].name);
  if (term.operands[place].kind != Term::Kind::name || index == variables_.end() ||
      !index->second.local || !index->second.shape.is_scalar() ||
      !same(index->second.local->first(), frame_.row))
    return std::nullopt;
  Values subscripts = subscripts_of(term, array);
  subscripts[place] = evaluator_.word(":");
  const Matrix row = is_written ? *variables_.at(term.name).local : row_input(array);
  const Subscripts places = evaluator_.local_subscripts(subscripts);
  return indexed(writer(), row, places);
}

void Compiler::assign_in_row(const Term& target, const Value& value) {
  const std::string& name = target.name;
  if (target.kind == Term::Kind::name && !frame_.fixed.contains(name))
    return set_in_row(name, value);
  if (!variables_.contains(name))
    evaluator_.fail(
        "`{}` cannot grow in a loop over the rows; first give it its size, as with zeros", name);
  // One element of a mask takes a number as true or false.
  const bool is_flag =
      variables_.at(name).is_logical && target.kind == Term::Kind::apply && value.shape.is_scalar();
  const Matrix given = is_flag ? elementwise(writer(), "logical", {evaluator_.local_matrix(value)})
                               : evaluator_.local_matrix(value);
  std::optional<Matrix> place = own_row(target);
  if (!place && frame_.rows.contains(name))
    evaluator_.fail(
        "loop-carried dependence: the loop over the rows can assign only its own row of `{}`",
        name);
  const Value array = variables_.at(name);
  if (!place) {
    const Subscripts places = evaluator_.local_subscripts(subscripts_of(target, array));
    place = indexed(writer(), *array.local, places);
  }
  if (target.kind == Term::Kind::name && given.shape.is_scalar() != place->shape.is_scalar())
    evaluator_.fail(
        "`{}` must keep its shape in the loop over the rows; first give it its full size", name);
  writer().store(*place, fitted(writer(), given, place->shape));
  Matrix changed = *array.local;
  changed.is_logical = given.is_logical && (changed.is_logical || target.kind == Term::Kind::name);
  if (target.kind == Term::Kind::name) changed.singles = given.singles;
  variables_[name] = local(changed);
}

void Compiler::set_in_row(const std::string& name, const Value& value) {
  if (!value.local && frame_.constants.contains(name)) return set(name, value);
  if (value.is_tall())
    evaluator_.fail("inside a loop over the rows, take one row of this, as X(i, :)");
  const Matrix given = evaluator_.local_matrix(value);
  auto place = std::ranges::find_if(frame_.places, [&](const auto& one) {
    return one.first == name && one.second.shape == given.shape;
  });
  if (place == frame_.places.end())
    place = frame_.places.emplace(place, name,
                                  writer().storage(name, given.shape, evaluator_.loops.real));
  Matrix own = place->second;
  writer().store(own, given);
  own.is_logical = given.is_logical;
  own.singles = given.singles;
  set(name, local(own));
}

/// Writes statements that may not run. The variables at their end are added to `ends`.
Block Compiler::nested(const Commands& commands, std::vector<Variables>& ends) {
  const Variables before = variables_;
  const Origin origin = evaluator_.origin;
  Block block = writer().block_of([&] { run(commands); });
  evaluator_.origin = origin;
  if (!always_jumps(block)) ends.push_back(variables_);
  variables_ = before;
  return block;
}

/// Goes on where several paths meet. A variable that is `live` must be in one place on all.
void Compiler::meet(const std::vector<Variables>& ends, const NameSet& live) {
  Variables met;
  for (const Variables& end : ends) {
    for (const auto& [name, value] : end) {
      const auto [entry, is_first] = met.try_emplace(name, value);
      Value& both = entry->second;
      if (is_first || !both.local || !value.local) continue;
      if (both.shape != value.shape || !same(both.local->first(), value.local->first())) {
        if (live.contains(name))
          evaluator_.fail("`{}` must have the same shape on every path through this", name);
        continue;
      }
      both.is_logical = both.local->is_logical = both.is_logical && value.is_logical;
      both.local->singles.insert(value.local->singles.begin(), value.local->singles.end());
    }
  }
  if (!ends.empty()) variables_ = std::move(met);
}

std::function<void()> Compiler::jump_in_row(Statement jump, std::vector<Variables>& ends) {
  return [this, jump = std::move(jump), &ends] {
    writer().add(jump);
    ends.push_back(variables_);
  };
}

Expr Compiler::test_in_row(const Term& term) {
  const Matrix condition = evaluator_.local_matrix(truth_of(evaluate(term)));
  return writer().tested(condition).first();
}

void Compiler::run_in_row(const Command& command) {
  switch (command.kind) {
    case Command::Kind::branch: {
      const Expr condition = test_in_row(command.value);
      std::vector<Variables> ends;
      Block yes = nested(command.body, ends);
      Block no = nested(command.otherwise, ends);
      meet(ends, command.live_after);
      return writer().add(
          branch({file_->path, command.line}, condition, std::move(yes), std::move(no)));
    }
    case Command::Kind::call:
      if (command.value.name != "error")
        evaluator_.fail("`{}` as a statement is outside the subset", command.value.name);
      return writer().fault_noter()(integer(1));
    case Command::Kind::break_loop:
      return take(targets_.on_break);
    case Command::Kind::continue_loop:
      return take(targets_.on_continue);
    case Command::Kind::return_now:
      return take(targets_.on_return);
    default:
      return run_loop_in_row(command);
  }
}

void Compiler::run_loop_in_row(const Command& command) {
  const Origin origin = evaluator_.origin;
  const Statement leave{.kind = Kind::leave, .origin = origin};
  Statement loop{.kind = Kind::repeat, .origin = origin, .condition = integer(1, Type::truth)};
  std::vector<Variables> ends{variables_};
  if (command.kind == Command::Kind::while_loop) {
    loop.body = writer().block_of([&] {
      const Expr holds = test_in_row(command.value);
      writer().add(branch(origin, unary(Op::logical_not, holds), {leave}));
    });
  } else {
    loop = counting_in_row(command);
  }
  const Targets outer = targets_;
  const int label = ++labels_;
  targets_.on_break = jump_in_row(leave, ends);
  targets_.on_continue = jump_in_row({.kind = Kind::jump, .origin = origin, .step = label}, ends);
  NameSet live = command.live_after;
  live.insert(command.live_at_head.begin(), command.live_at_head.end());
  for_each_term(command.value, [&](const Term& term) { live.insert(term.name); });
  append(loop.body, without_jumps(nested(command.body, ends), label, *evaluator_.loops.symbols));
  targets_ = outer;
  meet(ends, live);
  writer().add(std::move(loop));
}

/// The head of a `for` in a row. Its body starts by setting the variable.
Statement Compiler::counting_in_row(const Command& command) {
  const Term& range = command.value;
  const std::string& name = command.targets[0].name;
  const Value step =
      range.operands.size() == 3 ? evaluate(range.operands[1]) : evaluator_.literal(1);
  const double stride = step.small != nullptr ? step.small->number.value_or(0) : 0;
  if (!range.is(Term::Kind::operation, "colon") || stride == 0 || stride != std::round(stride) ||
      std::abs(stride) > 1e6)
    evaluator_.fail(
        "inside a loop over the rows, a `for` takes a range whose step is written as a whole "
        "number");
  Matrices ends;
  for (const Term* end : {&range.operands.front(), &range.operands.back()}) {
    const Value value = evaluate(*end);
    if (!value.shape.is_scalar()) evaluator_.fail("the ends of a range must be single numbers");
    ends.push_back(*evaluator_.local_subscripts({value}).front());
    const Expr bound = writer().variable("bound", ends.back().first());
    if (!ends.back().range)
      writer().fault_noter()(
          binary(Op::not_equal, convert(convert(bound, Type::i32), bound->type), bound));
    if (!ends.back().range) ends.back() = scalar(convert(bound, Type::i32));
  }
  const Expr index = read(evaluator_.loops.symbols->hidden(name, Type::i32));
  Statement loop{
      .kind = Kind::count,
      .origin = evaluator_.origin,
      .target = index,
      .value = convert(ends[0].first(), Type::i32),
      .end = binary(Op::add, convert(ends[1].first(), Type::i32), integer(stride > 0 ? 1 : -1)),
      .step = static_cast<std::int64_t>(stride)};
  Matrix value = scalar(index);
  if (ends[0].range && ends[1].range)
    value.range = {ends[stride > 0 ? 0 : 1].range->begin, ends[stride > 0 ? 1 : 0].range->end};
  if (frame_.fixed.contains(name) && !command.live_after.contains(name)) frame_.fixed.erase(name);
  if (command.live_after.contains(name) || names_assigned(command.body).contains(name)) {
    loop.body = writer().block_of([&] { assign_in_row(command.targets[0], local(value)); });
  } else {
    variables_[name] = local(value);
  }
  return loop;
}

void Compiler::call_in_row(const Function& function, const Values& arguments) {
  const std::multiset<std::string> assigned = names_assigned(function.body);
  const NameSet parameters(function.parameters.begin(), function.parameters.end());
  const RowFrame outer = std::exchange(
      frame_, {.constants = assigned_once(function.body, parameters), .row = frame_.row});
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& name = function.parameters[i];
    if (assigned.contains(name))
      set_in_row(name, arguments[i]);
    else
      variables_[name] =
          arguments[i].local ? local(writer().settled(*arguments[i].local, name)) : arguments[i];
  }
  const int label = ++labels_;
  std::vector<Variables> ends;
  targets_.on_return =
      jump_in_row({.kind = Kind::jump, .origin = evaluator_.origin, .step = label}, ends);
  Block body = without_jumps(nested(function.body, ends), label, *evaluator_.loops.symbols);
  meet(ends, {function.results.begin(), function.results.end()});
  append(writer().block, std::move(body));
  frame_ = outer;
}

}  // namespace scfree::translate::matlab
