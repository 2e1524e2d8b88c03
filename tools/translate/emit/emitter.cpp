#include "emit/emitter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "emit/printer.hpp"
#include "emit/totals.hpp"

namespace scfree::translate {
namespace {

std::string parameter_type(const Argument& argument) {
  const std::string_view type = name_of(argument.parameter->type);
  switch (argument.role) {
    case Role::rows_in:
      return fmt::format("In<{}>", type);
    case Role::rows_out:
    case Role::marks:
      return fmt::format("Out<{}>", type);
    case Role::rows_changed:
      return fmt::format("InOut<{}>", type);
    case Role::table:
      return fmt::format("Table<{}>", type);
    case Role::totals:
      return text_of_totals(argument).parameter;
    case Role::alarm:
      return "Max<int>";
    case Role::constant:
      return "Constant<int>";
    case Role::value:
      break;
  }
  return std::string(type);
}

std::string element_function(const Plan& plan, std::string_view name) {
  Printer printer(Printer::Language::function, plan.varying);
  printer.names().give(plan.element, "element");
  std::vector<std::string> parameters;
  parameters.reserve(plan.arguments.size());
  for (const Argument& argument : plan.arguments) {
    const std::string own = printer.names().declare(argument.parameter);
    parameters.push_back(parameter_type(argument) + " " + own);
    if (argument.is_wanted != nullptr)
      printer.names().give(argument.is_wanted, fmt::format("columns({})", own));
  }
  std::string text = line_of(
      fmt::format("SCFREE_{}FUNCTION({}, ({}), {{", plan.why_no_lanes.empty() ? "LANE_" : "", name,
                  fmt::join(parameters, ", ")),
      0);
  for (const auto& [array, length] : plan.local_arrays) {
    const Expr size = integer_in(length) > 0
                          ? length
                          : choose(binary(Op::less, length, integer(1)), integer(1), length);
    text += line_of(fmt::format("{} {}[{}];", printer.type_of(array),
                                printer.names().declare(array), printer.expression(size)),
                    1);
  }
  return text + printer.block(plan.loop.body, 1) + "});\n";
}

/// Writes the function that binds the program's memory and runs the loop.
class Launcher {
 public:
  explicit Launcher(const Plan& plan) : plan_(&plan) {}

  /// `marking` names the function that has the plan's marks, if there are any.
  std::string text(std::string_view name, std::string_view function, std::string_view marking,
                   std::string_view support) {
    const std::string count = host(plan_->loop.count());
    std::string body = checks();
    std::vector<std::string> all{std::string(marking)};
    std::vector<std::string> plain{std::string(function)};
    for (const Argument& argument : plan_->arguments) {
      const std::string value = binding(argument, all.back());
      all.push_back(fmt::format("scfree_{}", all.size()));
      if (argument.role != Role::marks) plain.push_back(all.back());
      body += line_of(fmt::format("auto& {} = {};", all.back(), value), 2);
    }
    body += line_of("loop.agree();", 2);
    if (all.size() > plain.size())
      body += line_of(
          fmt::format("if (loop.needs_marks()) return loop.reduce({});", fmt::join(all, ", ")), 2);
    body += line_of(fmt::format("loop.reduce({});", fmt::join(plain, ", ")), 2);
    return line_of(fmt::format("bool {}({}) {{", name, fmt::join(parameters_, ", ")), 0) +
           line_of(
               fmt::format("return scfree::{}::run({}, {}, Distribution::{}, [&](Loop& loop) {{",
                           support, string_literal(plan_->loop.origin.text()), count,
                           plan_->loop.own_rows ? "own_rows" : "replicated"),
               1) +
           body + "  });\n}\n";
  }

  const std::vector<std::string>& parameters() const { return parameters_; }
  const std::vector<std::string>& arguments() const { return arguments_; }

 private:
  std::string checks() {
    std::string text;
    std::set<std::string> seen;
    const auto add = [&](const std::string& check) {
      if (seen.insert(check).second) text += line_of(check, 2);
    };
    for (const auto& [condition, problem] : plan_->requirements) {
      if (integer_in(condition) != 1)
        add(fmt::format("loop.require({}, {});", host(condition), string_literal(problem)));
    }
    for (const Reach& reach : plan_->reaches) {
      const std::string guard =
          integer_in(reach.condition) ? "" : fmt::format("if ({}) ", host(reach.condition));
      add(fmt::format("{}loop.require_values<{}>({}, {}, {});", guard, name_of(reach.type),
                      memory(reach.array), host(reach.first), host(reach.last)));
    }
    SymbolSet written;
    SymbolSet others = plan_->also_read;
    for (const Argument& argument : plan_->arguments) {
      if (argument.is_output()) written.insert(argument.source);
      if (argument.role == Role::rows_in || argument.role == Role::table)
        others.insert(argument.source);
    }
    std::erase_if(others, [&](const Symbol* symbol) { return written.contains(symbol); });
    if (!written.empty() && written.size() + others.size() > 1) {
      const std::string outputs = memories(written);
      add(fmt::format("loop.require_apart({{{}}}, {{{}}});", outputs, memories(others)));
    }
    return text;
  }

  std::string binding(const Argument& argument, std::string_view previous) {
    const std::string_view type = name_of(argument.stored);
    if (argument.role == Role::alarm)
      return fmt::format("loop.alarm({})", string_literal(argument.problem));
    if (argument.role == Role::marks) return fmt::format("loop.accessed({})", previous);
    if (argument.role == Role::value || argument.role == Role::constant) {
      return fmt::format("loop.value<{}>({}, {})", name_of(argument.parameter->type),
                         string_literal(argument.source->name),
                         host(read(static_cast<const Variable*>(argument.source))));
    }
    const std::string source = memory(argument.source);
    if (argument.role == Role::table)
      return fmt::format("loop.table<{}>({}, {}{})", type, source, host(argument.accesses),
                         reads_of(argument));
    if (argument.role == Role::totals) {
      const TotalsText totals = text_of_totals(argument);
      return fmt::format("loop.totals<{}>({}, {}, {}, {})", type, source, totals.identity,
                         totals.merge, host(argument.accesses));
    }
    std::string shape = host(argument.columns);
    if (argument.pitch || integer_in(argument.first) != 0) shape += ", " + host(argument.first);
    if (argument.pitch) shape += ", " + host(argument.pitch);
    const bool is_alone = std::ranges::count_if(plan_->arguments, [&](const Argument& one) {
                            return one.source == argument.source && one.role != Role::marks;
                          }) == 1;
    const char* use = argument.role == Role::rows_in    ? "in"
                      : argument.role == Role::rows_out ? "out"
                      : is_alone                        ? "in_place"
                                                        : "changed";
    return fmt::format("loop.rows_{}<{}>({}, {{{}}}{})", use, type, source, shape,
                       reads_of(argument));
  }

  /// With a comma before them, or nothing.
  std::string reads_of(const Argument& argument) {
    std::vector<std::string> footprints;
    footprints.reserve(argument.reads.size());
    for (const auto& [first, last, step, width] : argument.reads) {
      footprints.push_back(fmt::format("{{{}, {}{}}}", host(first), host(last),
                                       step == 0 ? "" : fmt::format(", {}, {}", step, width)));
    }
    return footprints.empty() ? "" : fmt::format(", {{{}}}", fmt::join(footprints, ", "));
  }

  /// Makes a parameter of each variable in `value`.
  std::string host(const Expr& value) {
    for_each_node(value, [&](const Expr& node) {
      const Variable* variable = node->variable;
      if (variable == nullptr || !passed_.insert(variable).second) return;
      parameters_.push_back(
          fmt::format("{} {}", name_of(variable->type), printer_.names().declare(variable)));
      arguments_.push_back(variable->value);
    });
    return printer_.expression(value);
  }

  const std::string& memory(const Symbol* symbol) {
    // A variable can be passed both as a value and as memory.
    const auto [entry, is_new] = memories_.try_emplace(symbol, Symbol{symbol->name});
    if (is_new) {
      parameters_.push_back("const Memory& " + printer_.names().declare(&entry->second));
      arguments_.push_back(symbol->memory);
    }
    return printer_.names().of(&entry->second);
  }

  std::string memories(const SymbolSet& symbols) {
    std::string list;
    for (const Symbol* symbol : symbols) list += (list.empty() ? "" : ", ") + memory(symbol);
    return list;
  }

  const Plan* plan_;
  Printer printer_{Printer::Language::host};
  SymbolSet passed_;
  std::map<const Symbol*, Symbol> memories_;
  std::vector<std::string> parameters_;
  std::vector<std::string> arguments_;
};

}  // namespace

Emitter::Call Emitter::add(const Plan& plan, std::string_view name) {
  for (const Argument& argument : plan.arguments) {
    if (argument.role == Role::totals) operations_.insert(text_of_totals(argument).operation);
  }
  const std::string stem = unique_name(name);
  const std::string mark = line_mark(plan.loop.origin);
  Launcher launcher(plan);
  const std::optional<Plan> plain = without_marks(plan);
  loops_ += "\n" + mark + element_function(plain ? *plain : plan, stem + "_element");
  if (plain) loops_ += "\n" + mark + element_function(plan, stem + "_marking");
  loops_ += "\n" + mark +
            launcher.text(stem + "_loop", "scfree_loops::" + stem + "_element",
                          "scfree_loops::" + stem + "_marking", support_);
  return {fmt::format("scfree_loops::{}_loop", stem), launcher.arguments(),
          fmt::format(
              "namespace scfree_loops {{ using scfree::translated::Memory; bool {}_loop({}); }}\n",
              stem, fmt::join(launcher.parameters(), ", "))};
}

std::string Emitter::unique_name(std::string_view name) {
  std::string unique = identifier_from(name);
  for (int number = 2; !names_.insert(unique).second; ++number)
    unique = fmt::format("{}_{}", identifier_from(name), number);
  return unique;
}

std::string Emitter::text() const {
  return fmt::format(
      "#include <scfree/detail/{0}.hpp>\n\n"
      "#pragma GCC diagnostic push\n"
      "#pragma GCC diagnostic ignored \"-Wvla\"\n"
      "#pragma GCC diagnostic ignored \"-Wunused-parameter\"\n"
      "namespace scfree_loops {{\nnamespace {{\n\nusing namespace scfree::{0};\n{1}{2}\n"
      "}}  // namespace\n}}  // namespace scfree_loops\n#pragma GCC diagnostic pop\n",
      support_, fmt::join(operations_, ""), loops_);
}

std::string line_mark(const Origin& origin) {
  return fmt::format("#line {} {}\n", origin.line, string_literal(origin.file));
}

}  // namespace scfree::translate
