#include "matlab/serial.hpp"

#include <algorithm>

#include "emit/names.hpp"
#include "emit/printer.hpp"
#include "matlab/evaluator.hpp"
#include "matlab/liveness.hpp"

namespace scfree::translate::matlab {
namespace {

class SerialWriter {
 public:
  SerialWriter(const File& file, const Function& function) : file_(&file), function_(&function) {
    const std::multiset<std::string> assigned = names_assigned(function.body);
    variables_.insert(assigned.begin(), assigned.end());
    variables_.insert(function.parameters.begin(), function.parameters.end());
    variables_.insert(function.results.begin(), function.results.end());
    variables_.erase("~");
  }

  std::string heading() const {
    return fmt::format(
        "Values serial_{}([[maybe_unused]] const Values& arguments, [[maybe_unused]] int wanted)",
        function_ - file_->functions.data());
  }

  std::string text() {
    std::string body;
    for (const std::string& name : variables_) {
      const auto place =
          std::ranges::find(function_->parameters, name) - function_->parameters.begin();
      body += line_of(place == std::ssize(function_->parameters)
                          ? fmt::format("Value {}_;", name)
                          : fmt::format("Value {}_ = given(arguments, {});", name, place),
                      1);
    }
    return line_of(heading() + " {", 0) + body + block(function_->body, 1) + line_of(leave(), 1) +
           "}\n";
  }

 private:
  std::string leave() const {
    std::string results;
    for (const std::string& name : function_->results)
      results += (results.empty() ? "" : ", ") + name + "_";
    return "return {" + results + "};";
  }

  std::string block(const Commands& commands, int depth) {
    std::string text;
    for (const Command& command : commands) text += statement(command, depth);
    return text;
  }

  std::string statement(const Command& command, int depth) {
    const auto nest = [&](const std::string& head, const std::string& first = "") {
      return line_of(head + " {", depth) + first + block(command.body, depth + 1) +
             (command.otherwise.empty()
                  ? ""
                  : line_of("} else {", depth) + block(command.otherwise, depth + 1)) +
             line_of("}", depth);
    };
    switch (command.kind) {
      case Command::Kind::branch:
        return nest(fmt::format("if (is_true({}))", value(command.value)));
      case Command::Kind::while_loop:
        return nest(fmt::format("while (is_true({}))", value(command.value)));
      case Command::Kind::for_loop:
        return nest(fmt::format("for (auto [range{0}, place{0}] = std::pair({1}, 0L); place{0} < "
                                "column_count(range{0}); ++place{0})",
                                depth, value(command.value)),
                    line_of(fmt::format("{0}_ = column(range{1}, place{1});",
                                        command.targets[0].name, depth),
                            depth + 1));
      case Command::Kind::break_loop:
        return line_of("break;", depth);
      case Command::Kind::continue_loop:
        return line_of("continue;", depth);
      case Command::Kind::return_now:
        return line_of(leave(), depth);
      case Command::Kind::call:
        return line_of(results(command.value, 0) + ";", depth);
      case Command::Kind::assign:
        break;
    }
    if (command.targets.size() == 1)
      return line_of(assignment(command.targets[0], value(command.value)), depth);
    std::string text =
        line_of("{", depth) + line_of(fmt::format("const Values all = {};",
                                                  results(command.value, command.targets.size())),
                                      depth + 1);
    for (std::size_t i = 0; i < command.targets.size(); ++i)
      text += line_of(assignment(command.targets[i], fmt::format("given(all, {})", i)), depth + 1);
    return text + line_of("}", depth);
  }

  std::string assignment(const Term& target, const std::string& given) {
    if (target.kind == Term::Kind::ignored) return ";";
    if (target.kind == Term::Kind::name) return fmt::format("{}_ = {};", target.name, given);
    return fmt::format("assign({}_, {}, {});", target.name, list(target), given);
  }

  std::string list(const Term& term) {
    const bool is_index = term.has_name() && variables_.contains(term.name);
    std::string text;
    for (std::size_t i = 0; i < term.operands.size(); ++i) {
      if (is_index)
        ends_.push_back(fmt::format("end_of({}_, {}, {})", term.name, i, term.operands.size()));
      text += (i == 0 ? "" : ", ") + value(term.operands[i]);
      if (is_index) ends_.pop_back();
    }
    return "{" + text + "}";
  }

  std::string results(const Term& call, std::size_t count) {
    if (const Function* own = call.has_name() ? file_->find(call.name) : nullptr)
      return fmt::format("serial_{}({}, {})", own - file_->functions.data(), list(call), count);
    if (count == 1 && Evaluator::is_random(call.name))
      return fmt::format("Values{{draw({}, {})}}", string_literal(call.name), list(call));
    return fmt::format("results_of({}, {}, {})", string_literal(call.name), list(call), count);
  }

  std::string value(const Term& term) {
    switch (term.kind) {
      case Term::Kind::number:
        return fmt::format("Value({})", host_text(real(term.number, Type::f64)));
      case Term::Kind::text:
        return fmt::format("text({})", string_literal(term.name));
      case Term::Kind::handle:
        return fmt::format("call(\"str2func\", {{text({})}})", string_literal(term.name));
      case Term::Kind::all:
        return "text(\":\")";
      case Term::Kind::end:
        return ends_.empty() ? "Value()" : ends_.back();
      default:
        break;
    }
    if (term.name == "&&" || term.name == "||")
      return fmt::format("truth(is_true({}) {} is_true({}))", value(term.operands[0]), term.name,
                         value(term.operands[1]));
    if (term.has_name() && variables_.contains(term.name)) {
      const std::string own = fmt::format("defined({}_, {})", term.name, string_literal(term.name));
      std::string text =
          term.operands.empty() ? own : fmt::format("index({}, {})", own, list(term));
      // Until it is assigned, a variable's name is that of a function, as in `eps = eps * 2`.
      if (!Evaluator::knows(term.name) || !term.operands.empty()) return text;
      return fmt::format("({0}_.is_defined() ? {0}_ : call(\"{0}\", {{}}))", term.name);
    }
    if (term.is(Term::Kind::name, "nargin")) return "Value(arguments.size())";
    if (term.is(Term::Kind::name, "nargout")) return "Value(wanted)";
    return fmt::format("given({}, 0)", results(term, 1));
  }

  const File* file_;
  const Function* function_;
  NameSet variables_;
  std::vector<std::string> ends_;
};

}  // namespace

std::string serial_functions(const File& file) {
  std::string declarations;
  std::string definitions;
  for (const Function& function : file.functions) {
    SerialWriter writer(file, function);
    declarations += line_of("[[maybe_unused]] " + writer.heading() + ";", 0);
    definitions += "\n" + writer.text();
  }
  return declarations + definitions;
}

}  // namespace scfree::translate::matlab
