// The function's arguments and results, its statements on the host, and where their paths meet.
#include <algorithm>

#include "emit/names.hpp"
#include "matlab/compiler.hpp"

namespace scfree::translate::matlab {
namespace {

bool is_same(const Value& a, const Value& b) {
  return a.small == b.small && a.tall == b.tall && a.shape == b.shape && a.filter == b.filter &&
         a.is_flat == b.is_flat && a.is_logical == b.is_logical;
}

}  // namespace

Compiler::Compiler(const File& file, Symbols& symbols, const std::set<Retry>& lessons,
                   std::string sparse)
    : file_(&file),
      lessons_(&lessons),
      sparse_(std::move(sparse)),
      evaluator_(file.path, symbols, file.computes_in_single ? Type::f32 : Type::f64) {}

void Compiler::compile() {
  const Function& main = file_->functions.front();
  read_arguments();
  Values arguments;
  for (const std::string& parameter : main.parameters)
    arguments.push_back(variables_.at(parameter));
  const Values results = call_function(main, arguments, 0);
  for (std::size_t i = 0; i < results.size(); ++i) variables_[main.results[i]] = results[i];
  write_results();
  evaluator_.schedule.finish();
}

void Compiler::read_arguments() {
  Schedule& schedule = evaluator_.schedule;
  Sizes& sizes = evaluator_.sizes;
  evaluator_.origin.line = file_->signature_line;
  std::map<std::string, Size> symbols;
  std::vector<Handle*> handles;
  for (const Declared& argument : file_->arguments) {
    Handle* handle = handles.emplace_back(schedule.handle("Value", argument.name));
    handle->is_named = true;
    evaluator_.loops.arguments.insert(handle->text());
    schedule.line(fmt::format("{} = given(arguments, {});", handle->text(), handles.size() - 1));
    for (std::size_t axis = 0; axis < argument.sizes.size(); ++axis) {
      const Term& size = argument.sizes[axis];
      if (size.kind != Term::Kind::name || symbols.contains(size.name)) continue;
      symbols[size.name] =
          size.name == file_->split
              ? sizes.symbol(size.name, "split.total()", true, Type::i64)
              : sizes.symbol(size.name, fmt::format("extent({}, {})", handle->text(), axis), true);
    }
  }
  if (!symbols.contains(file_->split))
    evaluator_.fail("no argument has the dimension `{}`", file_->split);
  sizes.split = symbols.at(file_->split);
  const std::function<Size(const Term&)> size_of = [&](const Term& term) -> Size {
    if (term.kind == Term::Kind::name && symbols.contains(term.name)) return symbols.at(term.name);
    if (term.kind == Term::Kind::number && term.number < 1e9 &&
        term.number == std::round(term.number))
      return static_cast<std::int64_t>(term.number);
    if (term.kind != Term::Kind::operation || !is_one_of(term.name, " plus minus mtimes "))
      evaluator_.fail(
          "a size is a whole number, a name, or a sum or product of those that stand alone "
          "elsewhere");
    const Size a = size_of(term.operands[0]);
    const Size b = size_of(term.operands[1]);
    return term.name == "plus" ? a + b : term.name == "minus" ? a - b : a * b;
  };
  Values values;
  for (const Declared& argument : file_->arguments) {
    const Shape shape{size_of(argument.sizes[0]), size_of(argument.sizes[1]),
                      argument.sizes.size() > 2 ? size_of(argument.sizes[2]) : 1};
    Value& value = values.emplace_back(
        evaluator_.small_in(handles[values.size()], shape, argument.is_logical));
    value.small->is_count = true;
    const int axis = argument_axes_.emplace_back(sizes.split_axis(shape));
    const Shape given = axis == no_axis ? shape : shape.with(axis, evaluator_.given_count);
    schedule.line(fmt::format("check_argument({}, {}, {}, {{{}, {}, {}}}, {});", value.small->text,
                              string_literal(argument.name), string_literal(sizes.text(shape)),
                              sizes.host(given.rows), sizes.host(given.columns),
                              sizes.host(given.pages), argument.is_logical));
  }
  for (const auto& [name, size] : symbols)
    schedule.line(
        fmt::format("require_at_least({}, {});", sizes.host(size), size == sizes.split ? 2 : 1));
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::string& name = file_->arguments[i].name;
    if (symbols.contains(name) && values[i].shape.is_scalar()) {
      if (file_->own_rows && name == file_->split)
        evaluator_.fail(
            "under own_rows `{}` counts the rows of all ranks, so it can be no argument; get it "
            "with `size`",
            name);
      evaluator_.assume(
          fmt::format("number({}) == {}", values[i].small->text, sizes.host(symbols.at(name))),
          "an argument differs from the size of its name");
      values[i].small->whole = symbols.at(name);
    }
    Value value = evaluator_.tall_argument(values[i]);
    if (name == sparse_) {
      Handle* matrix = schedule.handle("SparseRows", name);
      schedule.line(fmt::format("{} = SparseRows({}, {}, split.given());", matrix->text(),
                                values[i].small->text, value.axis),
                    {matrix});
      value.sparse = matrix;
    }
    set(name, value);
  }
}

// The wide results come last, each only if it is asked for.
void Compiler::write_results() {
  Schedule& schedule = evaluator_.schedule;
  const std::vector<std::string>& names = file_->functions.front().results;
  for (const std::string& name : names)
    result_axes_.push_back(evaluator_.result_axis(variables_.at(name)));
  for (const bool is_wide : {false, true}) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      const Value value = variables_.at(names[i]);
      if ((value.is_tall() && value.width() != 1 && i > 0) != is_wide) continue;
      const Path before = here();
      if (is_wide) schedule.scope = schedule.child();
      schedule.line(fmt::format("results[{}] = {};", i, evaluator_.result_text(value)));
      if (!is_wide) continue;
      schedule.attach(schedule.scope, fmt::format("if (wanted > {})", i));
      go_to(before);
    }
  }
}

void Compiler::run(const Commands& commands) {
  for (const Command& command : commands) {
    if (!is_reachable_) return;
    evaluator_.origin.line = command.line;
    if (evaluator_.row_loop != nullptr && command.kind != Command::Kind::assign) {
      run_in_row(command);
      continue;
    }
    switch (command.kind) {
      case Command::Kind::assign:
        run_assignment(command);
        break;
      case Command::Kind::call:
        run_call(command.value);
        break;
      case Command::Kind::branch:
        run_branch(command);
        break;
      case Command::Kind::for_loop:
      case Command::Kind::while_loop:
        run_loop(command);
        break;
      case Command::Kind::break_loop:
        take(targets_.on_break);
        break;
      case Command::Kind::continue_loop:
        take(targets_.on_continue);
        break;
      case Command::Kind::return_now:
        take(targets_.on_return);
        break;
    }
  }
}

void Compiler::run_assignment(const Command& command) {
  Values values = evaluate(command.value, command.targets.size());
  if (command.targets.size() > 1 && evaluator_.row_loop != nullptr) {
    for (Value& value : values) value = value.local ? local(writer().settled(*value.local)) : value;
  }
  for (std::size_t i = 0; i < command.targets.size(); ++i) {
    const Term& target = command.targets[i];
    if (target.kind == Term::Kind::ignored) continue;
    if (evaluator_.row_loop != nullptr) {
      assign_in_row(target, values[i]);
    } else if (target.kind == Term::Kind::name) {
      set(target.name, values[i]);
    } else {
      const auto found = variables_.find(target.name);
      const std::optional<Value> old =
          found != variables_.end() ? std::optional(found->second) : std::nullopt;
      set(target.name, evaluator_.assigned(old, subscripts_of(target, old), values[i]));
    }
  }
}

void Compiler::run_call(const Term& call) {
  if (const Function* function = file_->find(call.name)) {
    call_function(*function, subscripts_of(call, std::nullopt), 0);
    return;
  }
  if (call.name != "error" && call.name != "assert")
    evaluator_.fail(
        "`{}` as a statement is outside the subset: a translated function prints and changes "
        "nothing",
        call.name);
  std::string arguments;
  for (const Value& argument : subscripts_of(call, std::nullopt))
    arguments += (arguments.empty() ? "" : ", ") + evaluator_.as_small(argument).small->text;
  evaluator_.schedule.line(
      fmt::format("call({}, {{{}}}, {{}});", string_literal(call.name), arguments));
}

void Compiler::run_branch(const Command& command) {
  choose_between(
      truth_of(evaluate(command.value)), [&] { run(command.body); },
      [&] { run(command.otherwise); }, command.live_after);
}

void Compiler::choose_between(const Value& condition, const std::function<void()>& yes,
                              const std::function<void()>& no, const NameSet& live) {
  if (const std::optional<double> known = condition.small->number; known && !std::isnan(*known))
    return *known != 0 ? yes() : no();
  Schedule& schedule = evaluator_.schedule;
  const Path before = here();
  const std::array arms{schedule.child(), schedule.child()};
  std::vector<Path> paths;
  for (const int side : {0, 1}) {
    go_to({arms.at(side), before.variables, before.computed});
    side == 0 ? yes() : no();
    if (is_reachable_) paths.push_back(here());
  }
  schedule.scope = before.scope;
  join(paths, live);
  schedule.attach(arms[0], fmt::format("if (is_true({}))", condition.small->text));
  schedule.attach(arms[1], "else");
}

void Compiler::set(const std::string& name, const Value& value) {
  variables_[name] = value;
  Handle* handle = value.small != nullptr ? value.small->handle : nullptr;
  if (handle != nullptr && !std::exchange(handle->is_named, true)) handle->name = name;
  if (value.is_tall() && value.tall.step->names[value.tall.result].empty())
    value.tall.step->names[value.tall.result] = name;
  if (std::ranges::count(shapes_, name, [](const auto& entry) { return entry.first; }) == 0 &&
      name != "~")
    shapes_.emplace_back(name,
                         evaluator_.sizes.text(value.shape) + (value.is_logical ? " logical" : ""));
}

void Compiler::go_to(const Path& path) {
  evaluator_.schedule.scope = path.scope;
  evaluator_.schedule.computed = path.computed;
  variables_ = path.variables;
  is_reachable_ = true;
}

/// Goes on in the scope in hand, with what holds on all of `paths`.
void Compiler::join(const std::vector<Path>& paths, const NameSet& live) {
  Path joined{evaluator_.schedule.scope, {}, paths.empty() ? Computed{} : paths.front().computed};
  for (const Path& path : paths) {
    std::erase_if(joined.computed, [&](const auto& entry) {
      return !path.computed.contains(entry.first) || path.computed.at(entry.first) != entry.second;
    });
  }
  for (const std::string& name : live) {
    if (std::ranges::none_of(paths,
                             [&](const Path& path) { return path.variables.contains(name); }))
      continue;
    evaluator_.schedule.scope = joined.scope;
    joined.variables[name] = joined_value(name, paths);
  }
  go_to(joined);
  is_reachable_ = !paths.empty();
}

Value Compiler::joined_value(const std::string& name, const std::vector<Path>& paths) {
  Values values;
  for (const Path& path : paths) {
    if (path.variables.contains(name)) values.push_back(path.variables.at(name));
  }
  const auto tall = std::ranges::find_if(values, &Value::is_tall);
  Value model = tall != values.end() ? *tall : values.front();
  // A path on which a tall variable has another shape, or no value, is left to the serial function.
  std::vector<const Path*> kept;
  for (const Path& path : paths) {
    const auto own = path.variables.find(name);
    if (!model.is_tall() || (own != path.variables.end() && own->second.shape == model.shape &&
                             own->second.is_logical == model.is_logical)) {
      kept.push_back(&path);
    } else {
      path.scope->jump = fmt::format("assume(false, {}, {});", evaluator_.origin.line,
                                     string_literal(name + " has another shape, or no value"));
    }
  }
  if (std::ranges::all_of(kept, [&](const Path* path) {
        return path->variables.contains(name) && is_same(path->variables.at(name), model);
      }))
    return model;

  Handle* handle = evaluator_.schedule.handle(model.is_tall() ? "Rows" : "Value", name);
  handle->is_named = true;
  for (const Path* path : kept) {
    go_to(*path);
    if (variables_.contains(name))
      write_to(*handle, variables_.at(name));
    else
      evaluator_.schedule.line(handle->text() + " = Value();");
  }
  if (model.is_tall()) return evaluator_.tall_in(handle, model.shape, model.axis, model.is_logical);
  const bool keeps_shape =
      std::ranges::count(values, model.shape, &Value::shape) == std::ssize(values);
  return evaluator_.small_in(handle, keeps_shape ? std::optional(model.shape) : std::nullopt,
                             std::ranges::all_of(values, &Value::is_logical));
}

void Compiler::write_to(const Handle& handle, const Value& value) {
  if (value.filter.step != nullptr || value.is_flat)
    evaluator_.fail("`{}` is selected by a mask, so it cannot change in a loop or a branch",
                    handle.name);
  evaluator_.schedule.line(value.is_tall()
                               ? fmt::format("{} = {}.of_class({});", handle.text(),
                                             evaluator_.stored(value)->text(),
                                             Evaluator::single_text(value.singles))
                               : fmt::format("{} = {};", handle.text(), value.small->text));
}

}  // namespace scfree::translate::matlab
