// The C front end: replaces each marked function's main loops by calls, and keeps the rest.
#include <algorithm>

#include "analysis/plan.hpp"
#include "c/as_cpp.hpp"
#include "c/lowerer.hpp"
#include "c/main_loops.hpp"
#include "emit/emitter.hpp"
#include "emit/explain.hpp"
#include "emit/printer.hpp"
#include "translation.hpp"

namespace scfree::translate {
namespace c {
namespace {

using Loops = std::vector<const Syntax*>;

std::vector<std::string> flags_of(const Request& request) {
  std::vector<std::string> flags;
  flags.reserve(request.include_folders.size() + request.definitions.size());
  for (const std::string& folder : request.include_folders) flags.push_back("-I" + folder);
  for (const std::string& definition : request.definitions) flags.push_back("-D" + definition);
  return flags;
}

/// So that the output sees the macros that the translation saw.
std::string definitions_of(const Request& request) {
  std::string text;
  for (const std::string& definition : request.definitions) {
    const std::size_t equals = definition.find('=');
    text += fmt::format("#undef {}\n#define {} {}\n",
                        definition.substr(0, definition.find_first_of("=(")),
                        definition.substr(0, equals),
                        equals == std::string::npos ? "1" : definition.substr(equals + 1));
  }
  return text;
}

/// Whether the loops `first` may wait for `second`: between them are only new variables, set to
/// constants.
bool are_adjacent(const Loops& first, const Syntax& second) {
  const Syntax& block = *second.parent;
  if (first.back()->parent != &block || block.kind != CXCursor_CompoundStmt) return false;
  return std::all_of(
      std::ranges::find(block.children, first.back()) + 1,
      std::ranges::find(block.children, &second), [&](const Syntax* between) {
        return between->kind == CXCursor_DeclStmt && !between->has([&](const Syntax& node) {
          const bool hides =
              node.kind == CXCursor_VarDecl && may_be_hidden(*node.entity, *second.outermost());
          return hides || (node.kind == CXCursor_CallExpr && !constant_of(node.cursor)) ||
                 (node.kind == CXCursor_DeclRefExpr && node.entity->is_variable());
        });
      });
}

class Translator {
 public:
  Translator(const Unit& unit, const Tree& tree)
      : unit_(&unit), tree_(&tree), directives_(directives_of(unit)), tokens_(unit.tokens()) {}

  void translate(const Mark& mark, Edits& edits, Translation& result) {
    if (!tree_->is_readable(*mark.function))
      refuse(mark.function->origin, "`{}` uses an extension of C that is outside the subset",
             mark.function_name);
    const MainLoops main = find_main_loops(mark);
    group_of(mark, {main.heaviest});
    std::vector<Group> groups;
    for (const Syntax* loop : main.all) {
      try {
        groups.push_back(group_of(mark, {loop}));
        if (groups.size() > 1) try_to_fuse(mark, groups);
      } catch (const Refusal& refusal) {
        if (!mark.split.empty()) throw;
        result.notes.push_back(fmt::format(
            "{}: this loop stays on the host{}: {}", loop->origin.text(),
            mark.own_rows ? ", and sees only its own rank's rows" : "", refusal.what()));
      }
    }
    std::set<std::string> records;
    for (const Group& group : groups) {
      replace(mark, group, edits);
      records.insert(group.records.begin(), group.records.end());
      result.explanation += heading_of(mark, group) + explain(group.plan);
      if (mark.own_rows) note_ranks(group.plan, result);
    }
    if (mark.own_rows) records.insert("scfree::translated::count_call();");
    edits.replace(mark.declarations,
                  fmt::format("{}{}", records.empty() ? "" : " ", fmt::join(records, " ")));
  }

  /// Leaves their lines, so that the others keep their numbers.
  void remove_pragmas(Edits& edits) const {
    for (const Directive& directive : directives_) {
      if (!directive.starts_with({"pragma", "scfree"})) continue;
      edits.replace(directive.span,
                    std::string(std::ranges::count(unit_->text(directive.span), '\n'), '\n'));
    }
  }

  const Emitter& emitter() const { return emitter_; }
  const std::vector<std::string>& prototypes() const { return prototypes_; }

 private:
  /// Loops that run as one.
  struct Group {
    Loops loops;
    Plan plan;
    LoweredLoop last;
    std::set<std::string> records;
  };

  Group group_of(const Mark& mark, const Loops& loops) {
    Lowerer lowerer(*tree_, mark, loops, symbols_);
    std::optional<Loop> whole;
    LoweredLoop last;
    for (const Syntax* loop : loops) {
      if (!loop->owns_its_text())
        refuse(loop->origin, "the main loop is only part of a macro; write it out");
      last = lowerer.lower(*loop);
      if (last.keeps_start && (*loop)[0].kind != CXCursor_NullStmt && !(*loop)[0].owns_its_text())
        refuse(loop->origin,
               "the first part of this `for` does more than set its index, inside a macro; write "
               "it out");
      const bool is_plain = !last.keeps_start && (last.ending.empty() || loop == loops.back());
      whole = whole ? fused(*whole, last.loop, symbols_) : last.loop;
      if (!whole || (loops.size() > 1 && !is_plain))
        refuse(loop->origin, "the loops' ranges differ");
    }
    const Plan plan = plan_loop(*whole, symbols_);
    if (loops.size() > 1 && !plan.counters.empty())
      refuse(whole->origin, "one loop needs the other's count");
    std::string counting;
    for (const Counter& counter : plan.counters)
      counting +=
          fmt::format("if ({} > 0) {} ", host_text(whole->count()), lowerer.ending_of(counter));
    last.ending = counting + last.ending;
    return {loops, plan, last, lowerer.records()};
  }

  /// Joins the last two groups, if that is safe and keeps each on lanes.
  void try_to_fuse(const Mark& mark, std::vector<Group>& groups) {
    Group& first = groups[groups.size() - 2];
    const Group& second = groups.back();
    if (!are_adjacent(first.loops, *second.loops.front())) return;
    Loops loops = first.loops;
    loops.push_back(second.loops.front());
    try {
      Group both = group_of(mark, loops);
      const auto has_lanes = [](const Group& group) { return group.plan.why_no_lanes.empty(); };
      if (!has_lanes(both) && (has_lanes(first) || has_lanes(second))) return;
      first = std::move(both);
      groups.pop_back();
    } catch (const Refusal&) {
      return;  // Each is safe by itself.
    }
  }

  static void note_ranks(const Plan& plan, Translation& result) {
    const SymbolSet bounds = symbols_in(plan.loop.end);
    for (const Argument& argument : plan.arguments) {
      if (argument.role != Role::totals ||
          !uses_any(static_cast<const Array*>(argument.source)->bytes, bounds))
        continue;
      result.notes.push_back(fmt::format(
          "{}: `{}` is a reduction, not a row for each iteration; under mpirun all ranks share it",
          plan.loop.origin.text(), argument.source->name));
    }
  }

  /// A loop that fails returns, which a block of OpenMP does not allow.
  void refuse_openmp(const Syntax& loop) const {
    for (const Directive& directive : directives_) {
      if (!directive.starts_with({"pragma", "omp"})) continue;
      const auto next = std::ranges::lower_bound(
          tokens_, directive.span.end, {}, [](const Token& token) { return token.span.begin; });
      for (const Syntax* above = loop.parent; above->parent != nullptr; above = above->parent) {
        if (next != tokens_.end() && above->span.begin == next->span.begin)
          refuse({unit_->path(), directive.line},
                 "the main loop is inside this block of OpenMP; remove the pragma");
      }
    }
  }

  void replace(const Mark& mark, const Group& group, Edits& edits) {
    const Emitter::Call call = emitter_.add(group.plan, mark.function_name);
    prototypes_.push_back(call.prototype);
    const bool is_void =
        clang_getCanonicalType(clang_getResultType(mark.function->type)).kind == CXType_Void;
    for (const Syntax* loop : group.loops) {
      refuse_openmp(*loop);
      const Span span = extent_of(*loop);
      std::string text;
      if (loop == group.loops.back()) {
        std::string start =
            group.last.keeps_start ? edits.applied_to(unit_->text(), (*loop)[0].span) : "";
        if (!start.empty()) start += start.ends_with(';') ? " " : "; ";
        text = fmt::format("{{ {}if (!{}({})) return{}; {}}}", start, call.function,
                           fmt::join(call.arguments, ", "), is_void ? "" : " {}",
                           group.last.ending.empty() ? "" : group.last.ending + " ");
      }
      edits.replace(span,
                    text + "\n" + directives_in(span) + line_mark(origin_at(*loop, span.end)));
    }
  }

  /// With its last semicolon, and the pragmas of other compilers that stand before it.
  Span extent_of(const Syntax& loop) const {
    Span span = loop.span;
    const auto token_at = [&](std::size_t offset) {
      return std::ranges::lower_bound(tokens_, offset, {},
                                      [](const Token& token) { return token.span.begin; });
    };
    const auto next = token_at(span.end);
    if (next->text == ";" && (next - 1)->text != "}" && (next - 1)->text != ";")
      span.end = next->span.end;
    for (std::size_t i = directives_.size(); i-- > 0;) {
      const Directive& directive = directives_[i];
      if (directive.starts_with({"pragma"}) && token_at(directive.span.end) == token_at(span.begin))
        span.begin = directive.span.begin;
    }
    return span;
  }

  Origin origin_at(const Syntax& loop, std::size_t offset) const {
    return {loop.origin.file,
            loop.origin.line +
                static_cast<int>(std::ranges::count(unit_->text({loop.span.begin, offset}), '\n'))};
  }

  /// The macros that a replaced loop defines may be used after it.
  std::string directives_in(const Span& span) const {
    std::string text;
    for (const Directive& directive : directives_) {
      if (span.holds(directive.span) &&
          (directive.starts_with({"define"}) || directive.starts_with({"undef"})))
        text += unit_->text(directive.span) + "\n";
    }
    return text;
  }

  static std::string heading_of(const Mark& mark, const Group& group) {
    std::string text =
        fmt::format("{}: {}: the loop over {} runs in parallel", group.plan.loop.origin.text(),
                    mark.function_name, group.plan.loop.index->name);
    for (const Syntax* loop : std::span(group.loops).subspan(1))
      text += fmt::format(", fused with the loop at line {}", loop->origin.line);
    return text + "\n";
  }

  const Unit* unit_;
  const Tree* tree_;
  std::vector<Directive> directives_;
  std::vector<Token> tokens_;
  Symbols symbols_;
  Emitter emitter_{"translated"};
  std::vector<std::string> prototypes_;
};

std::string with_listings(const Request& request, const std::vector<std::string>& flags,
                          std::vector<Mark>& marks) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (request.text.find('\0') != std::string::npos)
    refuse({request.path, 1},
           "this is not a C file in UTF-8 or ASCII; if it is UTF-16, save it as UTF-8");
  std::string text =
      request.text.substr(request.text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  const Unit unit(request.path, text, flags);
  unit.for_each_error([&](CXSourceLocation place, const std::string& problem) {
    const Origin origin = origin_of(place);
    refuse(origin.file.empty() ? Origin{request.path, 1} : origin, "{}", problem);
  });
  return declare_listings(unit, Tree(unit), marks);
}

}  // namespace
}  // namespace c

Translation translate_c(const Request& request) {
  std::vector<std::string> flags = c::flags_of(request);
  flags.insert(flags.end(), {"-xc", "-std=gnu17", "-Werror=implicit-function-declaration"});
  std::vector<c::Mark> marks;
  const c::Unit unit(request.path, c::with_listings(request, flags, marks), flags);
  c::Tree tree(unit);
  tree.read_operators(flags);
  c::find_listings(unit, tree, marks);

  Translation result{.code = {}, .explanation = {}, .notes = {}, .dependencies = unit.user_files()};
  c::Edits edits;
  c::edit_for_cpp(unit, tree, request.output_folder, edits);
  c::Translator translator(unit, tree);
  for (const c::Mark& mark : marks) translator.translate(mark, edits, result);
  translator.remove_pragmas(edits);

  const std::string rest =
      fmt::format("extern \"C\" {{\n{}{}{}{}\n\n}}  // extern \"C\"\n", c::definitions_of(request),
                  c::cpp_preamble(unit, tree, flags), line_mark({request.path, 1}),
                  edits.applied_to(unit.text()));
  c::check_as_cpp(unit, rest, request.output_folder, translator.prototypes(), c::flags_of(request));
  result.code =
      fmt::format("// Made by scfree-translate from {}. Change that file, not this one.\n{}\n{}",
                  string_literal(request.path), translator.emitter().text(), rest);
  return result;
}

}  // namespace scfree::translate
