// The MATLAB front end: writes the host's function around the loops, and the MEX entry.
#include <algorithm>

#include "analysis/plan.hpp"
#include "emit/emitter.hpp"
#include "emit/printer.hpp"
#include "matlab/compiler.hpp"
#include "matlab/liveness.hpp"
#include "matlab/serial.hpp"
#include "translation.hpp"

namespace scfree::translate {
namespace matlab {
namespace {

/// Writes a compiled function as C++, and explains it.
class FunctionWriter {
 public:
  FunctionWriter(const File& file, const Compiler& compiler, Emitter& emitter)
      : file_(&file), compiler_(&compiler), evaluator_(&compiler.evaluator()), emitter_(&emitter) {}

  std::string text(const std::string& name) {
    collect(evaluator_->schedule.root(), 1);
    while (std::erase_if(lines_, [&](const Written& line) {
             return line.only_sets != nullptr && !is_read(line);
           }) > 0) {
    }
    std::string body;
    for (const Written& line : lines_) body += line_of(with_names(line.text), line.depth);
    std::string declarations = has_fault_ ? "  int fault = 0;\n" : "";
    for (const char* type : {"Value", "Rows", "SparseRows", "long"}) {
      if (names_.contains(type))
        declarations += line_of(fmt::format("{} {};", type, fmt::join(names_.at(type), ", ")), 1);
    }
    return fmt::format(
        "Values {}(const Values& arguments, [[maybe_unused]] int wanted, const Partition& split) "
        "{{\n  Values "
        "results({});\n{}{}  return results;\n}}\n",
        name, file_->functions.front().results.size(), declarations, body);
  }

  std::string explanation() const {
    std::string text = "  shapes:\n";
    for (const auto& [name, shape] : compiler_->shapes())
      text += fmt::format("    {}: {}\n", name, shape);
    if (!evaluator_->chain_orders.empty())
      text +=
          fmt::format("  chain orders:\n    {}\n", fmt::join(evaluator_->chain_orders, "\n    "));
    return text + passes_;
  }

 private:
  struct Written {
    std::string text;
    int depth;
    const Handle* only_sets = nullptr;
  };

  void collect(const Scope& scope, int depth) {
    for (const Line& line : scope.lines) {
      if (line.pass != nullptr) {
        write(*line.pass, depth);
      } else if (line.block == nullptr) {
        lines_.push_back({line.text, depth, line.only_sets});
      } else if (line.text.empty()) {
        collect(*line.block, depth);
      } else if (line.text != "else" || !line.block->lines.empty() || !line.block->jump.empty()) {
        line.text == "else" ? void(lines_.back().text += " else {")
                            : lines_.push_back({line.text + " {", depth});
        collect(*line.block, depth + 1);
        lines_.push_back({"}", depth});
      }
    }
    if (!scope.jump.empty()) lines_.push_back({scope.jump, depth});
  }

  void write(const Pass& pass, int depth) {
    const Sizes& sizes = evaluator_->sizes;
    const auto add = [&](const std::string& text) { lines_.push_back({text, depth}); };
    const WrittenPass written = write_pass(pass, evaluator_->loops, file_->path);
    Plan plan = plan_loop(written.loop, *evaluator_->loops.symbols);
    std::set<std::string> assumed;
    for (const auto& [condition, line] : written.assumptions) {
      if (assumed.insert(host_text(condition)).second)
        add(fmt::format("assume({}, {}, \"a size or a subscript is not what the loop needs\");",
                        host_text(condition), line));
    }
    for (const auto& [condition, problem] : plan.requirements) {
      if (!integer_in(condition))
        add(fmt::format("assume({}, {}, {});", host_text(condition), plan.loop.origin.line,
                        string_literal(problem)));
    }
    plan.requirements.clear();
    for (const Task& task : pass.tasks) {
      if (task.totals == nullptr) continue;
      add(fmt::format("{} = totals({}, {{{}, {}, {}}});", task.totals->text(), task.start,
                      sizes.host(task.shape.rows), sizes.host(task.shape.columns),
                      sizes.host(task.loop != nullptr ? task.loop->count : task.shape.pages)));
    }
    for (const auto& [value, handle] : pass.stores)
      add(fmt::format("{}.renew(split.own().size(), {});", handle->text(),
                      sizes.host(value.tall.step->shapes[value.tall.result].count())));
    const Emitter::Call call = emitter_->add(plan, file_->functions.front().name);
    add(fmt::format("{}({});", call.function, fmt::join(call.arguments, ", ")));
    if (written.may_fault)
      add("assume(fault == 0, fault, \"a row has a complex value, a NaN as a condition, a bad "
          "subscript or an error\");");
    has_fault_ = has_fault_ || written.may_fault;
    describe(pass, plan);
  }

  void describe(const Pass& pass, const Plan& plan) {
    const Sizes& sizes = evaluator_->sizes;
    passes_ += fmt::format(
        "  a pass over {} at line {}, {}:\n", file_->split, plan.loop.origin.line,
        plan.why_no_lanes.empty() ? "on SIMD lanes" : "without lanes since " + plan.why_no_lanes);
    std::set<const Step*> seen;
    std::set<std::string> fused;
    const auto described = [&](const Value& value) {
      return fmt::format(
          "{} ({})", value.tall.name(),
          sizes.text(value.tall.step->shapes[value.tall.result].with(value.axis, sizes.split)));
    };
    const std::function<void(const Value&)> visit = [&](const Value& value) {
      const Step* step = value.tall.step;
      const bool is_loaded = std::ranges::count(pass.loads, value.tall,
                                                [](const auto& load) { return load.first; }) > 0;
      if (step == nullptr || step->stored != nullptr || is_loaded || !seen.insert(step).second)
        return;
      const bool is_stored = std::ranges::any_of(
          pass.stores, [&](const Pass::Store& store) { return store.value.tall == value.tall; });
      if (!step->names[value.tall.result].empty() && !is_stored) fused.insert(described(value));
      std::ranges::for_each(step->operands, visit);
      if (step->column_loop) visit(step->column_loop->column);
    };
    for (const Task& task : pass.tasks) {
      std::ranges::for_each(task.operands, visit);
      visit(value_of(task.filter));
      if (task.purpose.empty()) continue;
      passes_ += fmt::format(
          "    reduces: {} at line {}{}\n", task.purpose, task.line,
          task.loop != nullptr
              ? fmt::format(", for all iterations of the loop at line {}", task.loop->line)
              : "");
    }
    for (const Pass::Store& store : pass.stores) visit(store.value);
    if (!fused.empty())
      passes_ += fmt::format("    fuses, and never stores: {}\n", fmt::join(fused, ", "));
    for (const Pass::Store& store : pass.stores)
      passes_ += fmt::format("    stores: {}\n", described(store.value));
  }

  bool is_read(const Written& setter) const {
    const std::string mark = setter.only_sets->text();
    return std::ranges::any_of(lines_, [&](const Written& line) {
      return line.only_sets != setter.only_sets && line.text.find(mark) != std::string::npos;
    });
  }

  std::string with_names(std::string text) {
    for (std::size_t begin = 0; (begin = text.find(Handle::opening, begin)) != std::string::npos;) {
      const Handle& handle = evaluator_->schedule.handles().at(std::stoul(text.substr(begin + 1)));
      const std::string name = fmt::format("{}_{}", identifier_from(handle.name), handle.id);
      names_[handle.type].insert(name);
      text.replace(begin, handle.text().size(), name);
    }
    return text;
  }

  const File* file_;
  const Compiler* compiler_;
  const Evaluator* evaluator_;
  Emitter* emitter_;
  std::vector<Written> lines_;
  std::map<std::string, std::set<std::string>> names_;  // By type.
  std::string passes_;
  bool has_fault_ = false;
};

struct Variant {
  std::string code;
  std::string explanation;
  std::vector<int> argument_axes;
  std::vector<int> result_axes;
  bool is_sparse_used = false;
};

/// Adds its loops to `emitter`, unless it throws.
Variant variant_of(const File& file, const std::string& name, const std::string& sparse,
                   Emitter& emitter) {
  std::set<Retry> lessons;
  for (;;) {
    try {
      Symbols symbols;
      Compiler compiler(file, symbols, lessons, sparse);
      compiler.compile();
      Emitter extended = emitter;
      FunctionWriter writer(file, compiler, extended);
      Variant variant{writer.text(name), writer.explanation(), compiler.argument_axes(),
                      compiler.result_axes()};
      variant.is_sparse_used = variant.code.find(".bounds.memory()") != std::string::npos;
      if (sparse.empty() || variant.is_sparse_used) emitter = std::move(extended);
      return variant;
    } catch (const Retry& lesson) {
      if (!lessons.insert(lesson).second)
        refuse({file.path, lesson.line},
               "a size in this loop depends on its variable, which is outside the subset");
    } catch (const std::overflow_error& error) {
      refuse({file.path, file.functions.front().line}, "{}", error.what());
    }
  }
}

bool may_be_sparse(const Declared& argument, const File& file) {
  const auto is_split = [&](const Term& size) { return size.is(Term::Kind::name, file.split); };
  return std::ranges::any_of(argument.sizes, is_split) &&
         std::ranges::none_of(argument.sizes, [](const Term& size) { return size.number == 1; });
}

}  // namespace
}  // namespace matlab

Translation translate_matlab(const Request& request) {
  using namespace matlab;
  const File file = parse(request.path, request.text);
  const Function& main = file.functions.front();
  Emitter emitter("mex");
  const Variant dense = variant_of(file, "dense", "", emitter);
  Translation result{
      .code = {},
      .explanation = fmt::format(
          "{}:{}: {}, split by {}{}\n{}", file.path, main.line, main.name, file.split,
          file.own_rows ? ", of which each rank passes its own rows" : "", dense.explanation),
      .notes = {},
      .dependencies = {request.path}};
  std::string functions = dense.code;
  std::string choice = "dense";
  for (std::size_t i = 0; i < file.arguments.size(); ++i) {
    const std::string& name = file.arguments[i].name;
    if (!may_be_sparse(file.arguments[i], file)) continue;
    try {
      const Variant sparse = variant_of(file, fmt::format("sparse_{}", i), name, emitter);
      if (!sparse.is_sparse_used) continue;
      functions += "\n" + sparse.code;
      choice = fmt::format("is_sparse(given(arguments, {0})) ? sparse_{0} : {1}", i, choice);
      result.explanation += fmt::format("  {} is only multiplied, so it may be sparse\n", name);
    } catch (const Unsupported&) {
      continue;  // It has other uses, so the dense function is the only one.
    }
  }
  functions += fmt::format(
      "\nValues parallel(const Values& arguments, int wanted, const Partition& split) {{\n{}}}\n",
      line_of(fmt::format("return ({})(arguments, wanted, split);", choice), 1));
  std::vector<std::string> parameters;
  parameters.reserve(file.arguments.size());
  for (const Declared& argument : file.arguments)
    parameters.push_back(fmt::format("{{{}, {}}}", string_literal(argument.name),
                                     dense.argument_axes[parameters.size()]));
  const std::string description = fmt::format(
      "static const Function function{{{}, {{{}}}, {{{}}}, Distribution::{}, parallel, serial_0}};",
      count_uses(main.body, "nargin") > 0 ? 0 : main.parameters.size(), fmt::join(parameters, ", "),
      fmt::join(dense.result_axes, ", "), file.own_rows ? "own_rows" : "replicated");
  const std::string_view real = file.computes_in_single ? "float" : "double";
  result.code = fmt::format(
      "// Made by scfree-translate from {path}. Change that file, not this one.\n{loops}\n"
      "namespace scfree::mex {{\nnamespace {{\n\nusing Rows = RowsOf<{real}>;\nusing SparseRows "
      "[[maybe_unused]] = SparseRowsOf<{real}>;\n\n{functions}\n{serial}\n"
      "}}  // namespace\n}}  // namespace scfree::mex\n\n"
      "void mexFunction(int wanted, mxArray** outputs, int count, const mxArray** inputs) {{\n  "
      "using namespace scfree::mex;\n"
      "{description}  serve(function, wanted, outputs, count, inputs);\n}}\n",
      fmt::arg("path", string_literal(request.path)), fmt::arg("loops", emitter.text()),
      fmt::arg("real", real), fmt::arg("functions", functions),
      fmt::arg("serial", serial_functions(file)), fmt::arg("description", line_of(description, 1)));
  return result;
}

}  // namespace scfree::translate
