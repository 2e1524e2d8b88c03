// Expressions, and calls of the file's own functions, which are inlined.
#include <algorithm>
#include <utility>

#include "matlab/compiler.hpp"

namespace scfree::translate::matlab {
namespace {

void add_factors(const Term& term, std::vector<const Term*>& factors) {
  if (!term.is(Term::Kind::operation, "mtimes")) return factors.push_back(&term);
  add_factors(term.operands[0], factors);
  // Parentheses on the right may make one number of what is inside, so they are kept.
  factors.push_back(&term.operands[1]);
}

std::string short_text(const Term& term) {
  if (term.has_name()) return term.name + (term.kind == Term::Kind::apply ? "(...)" : "");
  return term.name.ends_with("transpose") ? short_text(term.operands[0]) + "'" : "(...)";
}

}  // namespace

Values Compiler::evaluate(const Term& term, std::size_t count) {
  constexpr int max_terms = 20'000;
  evaluator_.origin.line = term.line;
  if (++terms_ > max_terms)
    evaluator_.fail("with its local functions inlined, the function has more than {} terms",
                    max_terms);
  const auto variable = term.has_name() ? variables_.find(term.name) : variables_.end();
  if (count > 1 && (!term.has_name() || variable != variables_.end()))
    evaluator_.fail("this has only one result");
  switch (term.kind) {
    case Term::Kind::number:
      return {evaluator_.literal(term.number)};
    case Term::Kind::text:
    case Term::Kind::handle:
      return {evaluator_.word(term.name, term.kind == Term::Kind::handle)};
    case Term::Kind::all:
      return {evaluator_.word(":")};
    case Term::Kind::end:
      if (ends_.empty()) evaluator_.fail("`end` is no subscript of a variable here");
      return {ends_.back()()};
    default:
      break;
  }
  if (variable != variables_.end()) {
    looked_at_.insert({variable->second.small, variable->second.tall.step});
    if (const std::optional<Matrix> row = own_row(term)) return {local(*row)};
    if (frame_.rows.contains(term.name)) {
      evaluator_.fail(
          "loop-carried dependence: the loop over the rows writes `{}`, so it can read only its "
          "own row of it",
          term.name);
    }
    const Value array = variable->second;
    return {evaluator_.index(array, subscripts_of(term, array))};
  }
  if (term.is(Term::Kind::operation, "mtimes")) return {evaluate_chain(term)};
  if (term.name == "&&" || term.name == "||") return {evaluate_either(term)};
  if (term.is(Term::Kind::name, "nargin") && callers_.size() == 1)
    return {evaluator_.host("Value(arguments.size())", Shape{})};
  if (term.is(Term::Kind::name, "nargin"))
    return {evaluator_.literal(static_cast<double>(argument_count_))};
  if (term.is(Term::Kind::name, "nargout") && callers_.size() == 1)
    return {evaluator_.host("Value(wanted)", Shape{})};
  const Function* function = term.has_name() ? file_->find(term.name) : nullptr;
  Values arguments;
  for (const Term& operand : term.operands) {
    const bool is_measured = is_one_of(term.name, " size numel length ") &&
                             operand.kind == Term::Kind::name && frame_.rows.contains(operand.name);
    if (function == nullptr && !Evaluator::knows(term.name)) break;
    arguments.push_back(is_measured ? frame_.rows.at(operand.name) : evaluate(operand));
  }
  evaluator_.origin.line = term.line;
  return function != nullptr ? call_function(*function, arguments, count)
                             : evaluator_.apply(term.name, arguments, count);
}

Values Compiler::subscripts_of(const Term& term, const std::optional<Value>& array) {
  Values subscripts;
  for (const Term& operand : term.operands) {
    const std::size_t place = subscripts.size();
    if (array)
      ends_.emplace_back(
          [&, place] { return evaluator_.extent(*array, place, term.operands.size()); });
    subscripts.push_back(evaluate(operand));
    if (array) ends_.pop_back();
  }
  evaluator_.origin.line = term.line;
  return subscripts;
}

Value Compiler::evaluate_chain(const Term& term) {
  std::vector<const Term*> factors;
  add_factors(term, factors);
  Values values;
  std::vector<std::string> names;
  // `diag` of a vector with the split dimension scales the rows of the next factor.
  std::optional<Value> weights;
  for (const Term* factor : factors) {
    const bool is_diagonal = factor->is(Term::Kind::apply, "diag") &&
                             factor->operands.size() == 1 && factor != factors.back() &&
                             !variables_.contains("diag") && file_->find("diag") == nullptr &&
                             !weights;
    Value value = evaluate(is_diagonal ? factor->operands[0] : *factor);
    if (is_diagonal && value.is_tall() && value.width() == 1) {
      weights = evaluator_.index(value, {evaluator_.word(":")});
      continue;
    }
    if (is_diagonal) value = evaluator_.apply("diag", {value});
    if (weights && (!value.is_tall() || value.axis != 0))
      evaluator_.fail(
          "`diag` of a vector with the split dimension must multiply a matrix that has those rows");
    values.push_back(weights
                         ? evaluator_.apply("times", {*std::exchange(weights, std::nullopt), value})
                         : value);
    names.push_back(short_text(*factor));
  }
  evaluator_.origin.line = term.line;
  return evaluator_.chain(values, names);
}

Value Compiler::truth_of(const Value& value) {
  if (value.shape.is_scalar() || (value.small != nullptr && evaluator_.row_loop == nullptr))
    return value;
  if (value.filter.step != nullptr)
    evaluator_.fail("write `all(...)` or `any(...)` around this condition");
  const Value flags = value.is_logical ? value : evaluator_.apply("logical", {value});
  return evaluator_.apply("all", {flags, evaluator_.word("all")});
}

Value Compiler::evaluate_either(const Term& term) {
  const bool is_and = term.name == "&&";
  if (evaluator_.row_loop != nullptr) {
    const Expr left = test_in_row(term.operands[0]);
    Expr right;
    Block steps = writer().block_of([&] { right = test_in_row(term.operands[1]); });
    if (steps.empty())
      return local(scalar(binary(is_and ? Op::logical_and : Op::logical_or, left, right)));
    const Expr both = writer().variable("holds", convert(left, Type::truth));
    steps.push_back(assign(evaluator_.origin, both, convert(right, Type::truth)));
    writer().add(
        branch(evaluator_.origin, is_and ? both : unary(Op::logical_not, both), std::move(steps)));
    return local(scalar(convert(both, Type::truth)));
  }
  const Value first = truth_of(evaluate(term.operands[0]));
  // No variable of the source can have this name.
  const std::string result = "holds ";
  NameSet live{result};
  for (const auto& entry : variables_) live.insert(entry.first);
  const auto settle = [&] { variables_[result] = evaluator_.literal(is_and ? 0 : 1, true); };
  const auto go_on = [&] {
    const Value second = truth_of(evaluate(term.operands[1]));
    variables_[result] =
        evaluator_.host(fmt::format("truth(is_true({}))", second.small->text), Shape{}, true);
  };
  is_and ? choose_between(first, go_on, settle, live) : choose_between(first, settle, go_on, live);
  return variables_.extract(result).mapped();
}

/// With a `count` of 0 it gives every result, of which one that has no value is undefined.
Values Compiler::call_function(const Function& function, const Values& arguments,
                               std::size_t count) {
  if (std::ranges::count(callers_, &function) > 0)
    evaluator_.fail("`{}` is recursive, which is outside the subset", function.name);
  if (arguments.size() > function.parameters.size() || count > function.results.size())
    evaluator_.fail("`{}` has fewer arguments or results than this", function.name);
  const int line = evaluator_.origin.line;
  callers_.push_back(&function);
  Variables outer = std::exchange(variables_, {});
  auto ends = std::exchange(ends_, {});
  const Targets targets = std::exchange(targets_, {});
  const std::size_t outer_count = std::exchange(argument_count_, arguments.size());
  Schedule& schedule = evaluator_.schedule;
  if (evaluator_.row_loop != nullptr) {
    call_in_row(function, arguments);
  } else {
    for (std::size_t i = 0; i < arguments.size(); ++i)
      variables_[function.parameters[i]] = arguments[i];
    const std::string label = fmt::format("returned_{}", ++labels_);
    std::vector<Path> paths;
    targets_.on_return = [&] {
      paths.emplace_back(here()).scope = schedule.block_for_jump("goto " + label + ";");
      is_reachable_ = false;
    };
    run(function.body);
    if (!paths.empty()) {
      if (is_reachable_) take(targets_.on_return);
      join(paths, {function.results.begin(), function.results.end()});
      schedule.label(label);
    }
  }
  Values results;
  for (const std::string& name :
       std::span(function.results).first(count == 0 ? function.results.size() : count)) {
    if (count > 0 && !variables_.contains(name))
      refuse({file_->path, function.line}, "`{}` gives its result `{}` no value", function.name,
             name);
    results.push_back(variables_.contains(name) ? variables_.at(name)
                                                : evaluator_.host("Value()", Shape{}));
  }
  variables_ = std::move(outer);
  ends_ = std::move(ends);
  targets_ = targets;
  argument_count_ = outer_count;
  callers_.pop_back();
  evaluator_.origin.line = line;
  return results;
}

}  // namespace scfree::translate::matlab
