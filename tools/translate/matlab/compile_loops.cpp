// Loops on the host: what they carry, and those that fill the columns of a tall array.
#include <algorithm>
#include <utility>

#include "matlab/compiler.hpp"
#include "matlab/liveness.hpp"

namespace scfree::translate::matlab {

struct Compiler::HostLoop {
  Command command;
  Value range{};
  Handle* place = nullptr;  ///< Of a `for` in its range.
  std::string exit = "break;";
  Scope* body = nullptr;
  std::map<std::string, int> columns{};  ///< The arrays of which it fills a column, by their axes.
  std::vector<Path> exits{};
  std::vector<Path> returns{};  ///< To its head.
  Variables before{};
  /// For each variable that an iteration may take from the last: its value at the head, and where
  /// the last has left it.
  std::map<std::string, std::pair<Value, Handle*>> carried{};
};

namespace {

void take_first_column(Term& term, const std::map<std::string, int>& arrays) {
  for (Term& operand : term.operands) take_first_column(operand, arrays);
  if (term.kind == Term::Kind::apply && arrays.contains(term.name))
    term.operands[1 - arrays.at(term.name)] = {.line = term.line, .number = 1};
}

void take_first_column(Commands& commands, const std::map<std::string, int>& arrays) {
  for (Command& command : commands) {
    for (Term& target : command.targets) take_first_column(target, arrays);
    take_first_column(command.value, arrays);
    take_first_column(command.body, arrays);
    take_first_column(command.otherwise, arrays);
  }
}

const Handle* handle_of(const Value& value) {
  return value.is_tall() ? value.tall.step->stored : value.small->handle;
}

}  // namespace

void Compiler::run_loop(const Command& command) {
  Schedule& schedule = evaluator_.schedule;
  HostLoop loop{command};
  Value enters;
  if (command.kind == Command::Kind::while_loop) {
    enters = truth_of(evaluate(command.value));
  } else {
    loop.range = evaluate(command.value);
    evaluator_.origin.line = command.line;
    if (loop.range.is_tall()) {
      if (!takes_all(loop.range) || loop.range.axis != 1)
        evaluator_.fail("a loop along the split dimension must be `for i = 1:{}`", file_->split);
      return run_row_loop(command);
    }
    loop.place = schedule.handle("long", "place");
    schedule.line(loop.place->text() + " = 0;");
    const std::string has_any = fmt::format("column_count({}) > 0", loop.range.small->text);
    // Without a test before it, the loop's passes can join an earlier one.
    const bool counts = loop.range.small->is_range && loop.range.shape.rows == 1 &&
                        loop.range.small->range->begin == 1;
    const Size& count = loop.range.shape.columns;
    if (counts && ((evaluator_.sizes.is_firm(count) && count.terms().size() == 1) ||
                   loop.range.small->operands.back().small->is_count)) {
      evaluator_.assume(has_any, "the loop has no iteration");
      return run_host_loop(loop);
    }
    enters = evaluator_.host(fmt::format("truth({})", has_any), Shape{}, true);
  }
  // Where the loop has no iteration, a wide array would have to be stored to join the two paths.
  const auto is_wide = [&](const std::string& name) {
    return command.live_after.contains(name) && variables_.contains(name) &&
           variables_.at(name).is_tall() && variables_.at(name).width() != 1;
  };
  if (std::ranges::any_of(names_assigned(command.body), is_wide) ||
      !column_arrays(command, loop.range).empty()) {
    evaluator_.assume(fmt::format("is_true({})", enters.small->text), "the loop has no iteration");
    return run_host_loop(loop);
  }
  choose_between(
      enters, [&] { run_host_loop(loop); }, [] {}, command.live_after);
}

/// The tall arrays that the loop names only as `A(..., j)`.
std::map<std::string, int> Compiler::column_arrays(const Command& command, const Value& range) {
  const std::multiset<std::string> assigned = names_assigned(command.body);
  if (range.small == nullptr || !range.small->is_range || range.small->range->begin != 1 ||
      range.shape.rows != 1 || has_jump(command.body) ||
      assigned.contains(command.targets[0].name) ||
      lessons_->contains({Retry::Lesson::stores_columns, command.line}))
    return {};
  std::map<std::string, int> arrays;
  for (const std::string& name : assigned) {
    const auto old = variables_.find(name);
    const bool is_new = old == variables_.end() || old->second.shape == Shape{0, 0} ||
                        (old->second.small != nullptr && old->second.small->is_unset);
    if (is_new ? lessons_->contains({Retry::Lesson::stores_columns, command.line, name})
               : !old->second.is_tall() || old->second.filter.step != nullptr)
      continue;
    const int axis = is_new ? 0 : old->second.axis;
    bool fits = is_new || !evaluator_.sizes.differ(old->second.width(), range.shape.columns);
    for_each_term(command.body, [&](const Term& term) {
      if (term.has_name() && term.name == name)
        fits = fits && term.operands.size() == 2 &&
               term.operands[1 - axis].is(Term::Kind::name, command.targets[0].name);
    });
    if (fits) arrays[name] = axis;
  }
  return arrays;
}

void Compiler::run_iteration(HostLoop& loop, const std::function<void()>& go_on) {
  Schedule& schedule = evaluator_.schedule;
  const Command& command = loop.command;
  if (loop.place != nullptr) {
    const Value index =
        evaluator_.host(fmt::format("column({}, {})", loop.range.small->text, loop.place->text()),
                        Shape{loop.range.shape.rows}, loop.range.is_logical);
    set(command.targets[0].name, index);
    if (loop.range.small->is_range && loop.range.shape.rows == 1) {
      evaluator_.whole(index);
      index.small->range = loop.range.small->range;
      if (loop.body != nullptr && index.small->range->begin == 1) {
        loop.body->index = index.small;
        loop.body->count = loop.range.shape.columns;
      }
    }
    for (const auto& [name, axis] : loop.columns) {
      const auto old = loop.before.find(name);
      variables_.erase(name);
      if (old == loop.before.end() || !old->second.is_tall()) continue;
      variables_[name] =
          evaluator_.index(old->second, axis == 0 ? Values{evaluator_.word(":"), index}
                                                  : Values{index, evaluator_.word(":")});
    }
  }
  const Targets outer = targets_;
  targets_.on_break = [&] {
    loop.exits.emplace_back(here()).scope = schedule.block_for_jump(loop.exit);
    is_reachable_ = false;
  };
  targets_.on_continue = [&] {
    evaluator_.origin.line = command.line;
    const std::string is_last =
        loop.place != nullptr
            ? fmt::format("++{} == column_count({})", loop.place->text(), loop.range.small->text)
            : fmt::format("!is_true({})", truth_of(evaluate(command.value)).small->text);
    loop.exits.emplace_back(here()).scope =
        schedule.block_for_jump(loop.exit, fmt::format("if ({})", is_last));
    go_on();
  };
  run(command.body);
  if (is_reachable_ && !loop.columns.empty()) {
    evaluator_.origin.line = command.line;
    for (const auto& entry : loop.columns)
      variables_[entry.first] = columns_from(entry.first, loop);
  }
  if (is_reachable_) take(targets_.on_continue);
  targets_ = outer;
}

void Compiler::run_host_loop(HostLoop& loop) {
  Schedule& schedule = evaluator_.schedule;
  const Command& command = loop.command;
  const std::string label = fmt::format("after_loop_{}", ++labels_);
  const bool is_peeled = lessons_->contains({Retry::Lesson::changes_kind, command.line});
  if (is_peeled) {
    loop.exit = "goto " + label + ";";
    run_iteration(loop, [&, outer = schedule.scope] {
      if (schedule.scope != outer)
        evaluator_.fail(
            "give each variable that gets the split dimension in this loop its size before it");
    });
  } else {
    loop.columns = column_arrays(command, loop.range);
    take_first_column(loop.command.body, loop.columns);
  }
  const Path outside = here();
  loop.before = variables_;
  loop.body = schedule.child(true);
  loop.body->line = command.line;
  const std::multiset<std::string> assigned = names_assigned(command.body);
  for (const std::string& name : command.live_at_head) {
    if (!assigned.contains(name) || loop.columns.contains(name) || !is_reachable_) continue;
    const auto old = variables_.find(name);
    const Value model = old != variables_.end() ? old->second : Value{};
    const char* type = model.is_tall() ? "Rows" : "Value";
    Handle* carrier = schedule.handle(type, name + "_next");
    schedule.scope = loop.body;
    Handle* own = schedule.handle(type, name);
    own->is_named = true;
    schedule.line(fmt::format("{} = {};", own->text(), carrier->text()), {own}, true);
    schedule.scope = outside.scope;
    const bool keeps_shape =
        old != variables_.end() &&
        !lessons_->contains({Retry::Lesson::changes_shape, command.line, name});
    variables_[name] =
        model.is_tall()
            ? evaluator_.tall_in(own, model.shape, model.axis, model.is_logical)
            : evaluator_.small_in(own, keeps_shape ? std::optional(model.shape) : std::nullopt,
                                  model.is_logical);
    // An assignment to a part keeps the class.
    if (model.is_tall() && !assigns_whole(command.body, name))
      variables_[name].singles = model.singles;
    if (!model.is_tall())
      variables_[name].small->is_unset =
          old == variables_.end() || model.shape == Shape{0, 0} || model.small->is_unset;
    loop.carried[name] = {variables_[name], carrier};
  }
  schedule.scope = loop.body;
  if (is_reachable_) {
    run_iteration(loop, [&] {
      loop.returns.emplace_back(here()).scope =
          schedule.block_for_jump(schedule.scope == loop.body ? "" : "continue;");
      is_reachable_ = false;
    });
  }
  evaluator_.origin.line = command.line;
  schedule.scope = outside.scope;
  join(loop.exits, command.live_after);
  const Path after = here();
  const bool is_reachable = is_reachable_;
  carry(loop, outside, after.variables);
  go_to(after);
  is_reachable_ = is_reachable;
  schedule.attach(loop.body, "for (;;)");
  if (is_peeled) schedule.label(label);
}

/// The body was compiled for the kind and shape that `name` had before the loop.
void Compiler::check_carried(const HostLoop& loop, const std::string& name,
                             const Value& at_head) const {
  for (const Path& path : loop.returns) {
    if (!path.variables.contains(name))
      evaluator_.fail("give `{}` a value in every iteration of this loop", name);
    const Value& value = path.variables.at(name);
    const bool is_small = !value.is_tall() && !at_head.is_tall();
    if (value.is_tall() == at_head.is_tall() && value.shape == at_head.shape &&
        value.is_logical == at_head.is_logical)
      continue;
    const bool reshapes = is_small && value.is_logical == at_head.is_logical;
    const Retry lesson = reshapes ? Retry{Retry::Lesson::changes_shape, loop.command.line, name}
                                  : Retry{Retry::Lesson::changes_kind, loop.command.line};
    // A number that is sometimes logical is checked where it is used as a subscript.
    if (is_small && !at_head.is_logical && value.shape == at_head.shape) continue;
    if (!lessons_->contains(lesson)) throw lesson;
    if (!reshapes)
      evaluator_.fail(
          "`{}` must keep its class in this loop, and with the split dimension also its shape",
          name);
  }
}

/// Passes on the variables whose values at the head are needed, which an array that each iteration
/// overwrites is not.
void Compiler::carry(HostLoop& loop, const Path& outside, const Variables& after) {
  Schedule& schedule = evaluator_.schedule;
  const auto is_needed = [&](const auto& entry) {
    const Handle* own = handle_of(entry.second.first);
    return schedule.is_read(*own) || std::ranges::any_of(after, [&](const auto& other) {
             return needs_of(other.second).contains(own);
           });
  };
  // Even the shape of a value that is never computed may have decided something.
  for (const auto& [name, carried] : loop.carried) {
    const Value& at_head = carried.first;
    if (looked_at_.contains(at_head.is_tall() ? static_cast<const void*>(at_head.tall.step)
                                              : at_head.small))
      check_carried(loop, name, at_head);
  }
  for (auto next = std::ranges::find_if(loop.carried, is_needed); next != loop.carried.end();
       next = std::ranges::find_if(loop.carried, is_needed)) {
    const auto entry = loop.carried.extract(next);
    const std::string& name = entry.key();
    const auto& [at_head, carrier] = entry.mapped();
    check_carried(loop, name, at_head);
    go_to(outside);
    variables_.contains(name) ? write_to(*carrier, variables_.at(name))
                              : schedule.line(carrier->text() + " = Value();");
    for (const Path& path : loop.returns) {
      go_to(path);
      write_to(*carrier, variables_.at(name));
    }
  }
}

/// The array whose columns the iterations of `loop` leave in `name`, as a step that repeats their
/// work on a row. The small values that this needs are kept for all iterations.
Value Compiler::columns_from(const std::string& name, HostLoop& loop) {
  Schedule& schedule = evaluator_.schedule;
  const Size count = loop.range.shape.columns;
  const auto old = loop.before.find(name);
  if (!variables_.contains(name) || !variables_.at(name).is_tall())
    throw Retry{Retry::Lesson::stores_columns, loop.command.line, name};
  ColumnLoop columns{.body = loop.body,
                     .index = loop.body->index,
                     .line = loop.command.line,
                     .column = variables_.at(name)};
  Step step{.names = {name}, .operands = loop.range.small->operands};
  std::set<const void*> seen;
  const std::function<void(const Value&)> visit = [&](const Value& value) {
    const Small* small = value.small;
    if (!seen.insert(small != nullptr ? static_cast<const void*>(small) : value.tall.step).second &&
        varies_in(value, loop.body))
      return;
    if (!varies_in(value, loop.body)) return step.operands.push_back(value);
    if (small != nullptr && small->handle != nullptr) columns.handles.push_back(small->handle);
    if (small == columns.index) return;
    if (small == nullptr && value.tall.step->stored != nullptr)
      throw Retry{Retry::Lesson::stores_columns, loop.command.line};
    if (small == nullptr || small->view) {
      for (const Value& operand : small != nullptr ? small->operands : value.tall.step->operands)
        visit(operand);
      return;
    }
    const Sizes& sizes = evaluator_.sizes;
    Handle* all = schedule.handle("Value", "each_" + small->handle->name);
    all->scope = loop.body->parent;
    schedule.line(fmt::format("stack({}, {}, {}, {}, {{{}, {}, {}}});", all->text(),
                              loop.place->text(), sizes.host(count), small->text,
                              sizes.host(value.shape.rows), sizes.host(value.shape.columns),
                              sizes.host(value.shape.pages)));
    columns.stacks.emplace_back(value, step.operands.emplace_back(evaluator_.small_in(
                                           all, Shape{value.shape.count(), count}, false)));
  };
  visit(columns.column);
  Value whole = columns.column;
  whole.shape[1 - whole.axis] = count;
  whole.one_hot = {};
  if (old != loop.before.end() && old->second.is_tall() && old->second.width() != count)
    evaluator_.assume(fmt::format("{} == {}", evaluator_.sizes.host(old->second.width()),
                                  evaluator_.sizes.host(count)),
                      "the loop fills only some columns");
  step.column_loop = std::make_shared<const ColumnLoop>(std::move(columns));
  return evaluator_.new_step(std::move(step), {whole}).front();
}

}  // namespace scfree::translate::matlab
