#include "codegen/language_rules.hpp"

#include <fmt/core.h>

#include <scfree/error.hpp>

#include "codegen/names.hpp"
#include "codegen/user_text.hpp"

namespace scfree::detail {
namespace {

/// Checks one text: a function's body or a declaration.
class Rules {
 public:
  Rules(const Source& source, std::span<const Declaration* const> declarations, std::string subject,
        bool may_run_on_lanes)
      : source_(&source),
        declarations_(declarations),
        subject_(std::move(subject)),
        may_run_on_lanes_(may_run_on_lanes) {}

  void check(Tokens tokens) const {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (peek(tokens, i + 1).is("(")) check_call(tokens[i], tokens[i + 1].inside);
      if (tokens[i].is("static") && !peek(tokens, i + 1).is_any({"const", "constexpr"}) &&
          !peek(tokens, i - 1).is("const"))
        refuse("has a static variable, which each worker would have a copy of; use a reduction");
      if (may_run_on_lanes_ && tokens[i].is_any({"&&", "||"})) check_logic(tokens, i);
      if (tokens[i].is("sizeof")) check_size(tokens, i);
      check(tokens[i].inside);
    }
  }

  void check_helper(const Declaration& helper, Tokens tokens) const {
    if (is_built_in(helper.name))
      refuse("has the name of a built-in function, which hides it; rename or remove it");
    const bool asks_lanes =
        any_token(tokens, [](const Token& token) { return token.is("any_lane"); });
    // A stencil's probe can steer only the stencil's own `any_lane`.
    if (source_->kind == FunctionKind::stencil && asks_lanes && !is_lane_type(tokens.front()))
      refuse("calls any_lane, so in a stencil it must return a capitalized type");
  }

 private:
  void check_call(const Token& function, Tokens arguments) const {
    if (function.meaning == Meaning::users && is_opencl_function(function.text) &&
        std::ranges::count(declarations_, function.text, &Declaration::name) == 0) {
      refuse(
          fmt::format("calls {0}, which is not in the function language, and which a device could "
                      "take for OpenCL's; define {0} with SCFREE_HELPER",
                      function.text));
    }
    if (function.meaning == Meaning::built_in &&
        function.is_any({"select", "min", "max", "clamp", "abs"}) && have_side_effect(arguments)) {
      refuse(
          fmt::format("gives {} an argument with a side effect; make that a statement of its own",
                      function.text));
    }
  }

  void check_logic(Tokens tokens, std::size_t index) const {
    const auto [left, right] = logical_operands(tokens, index);
    if (have_side_effect(right) && (vary(left) || vary(right))) {
      refuse(
          fmt::format("has a side effect to the right of {}, which lanes cannot skip; make that a "
                      "statement of its own",
                      tokens[index].text));
    }
  }

  /// The quotient of two sizes counts an array's values, on lanes too.
  void check_size(Tokens tokens, std::size_t index) const {
    const Tokens rest = tokens.subspan(index);
    const std::size_t size = operand_size(rest);
    const bool counts = peek(tokens, index - 1).is("/") ||
                        (peek(rest, size).is("/") && peek(rest, size + 1).is("sizeof"));
    const Tokens operand = rest.subspan(1, size - 1);
    // C and C++ differ on whether these are ints.
    const auto has_other_type = [](const Token& token) {
      return token.kind == Token::Kind::literal || token.meaning == Meaning::built_in ||
             token.is_any(
                 {"<", "<=", ">", ">=", "==", "!=", "!", "&&", "||", "?", "true", "false"});
    };
    if (any_token(operand, has_other_type) || (may_run_on_lanes_ && !counts && vary(operand)))
      refuse("takes a size that differs by worker; give sizeof a plain type");
  }

  [[noreturn]] void refuse(const std::string& problem) const {
    throw InputError(fmt::format("{} {}", subject_, problem));
  }

  const Source* source_;
  std::span<const Declaration* const> declarations_;
  std::string subject_;
  bool may_run_on_lanes_;
};

}  // namespace

void check_language(const Source& source, std::span<const std::string_view> type_names) {
  const std::vector<const Declaration*> declarations = declarations_named(source, type_names);
  const bool on_lanes = source.kind == FunctionKind::lanes || source.kind == FunctionKind::stencil;
  for (const Declaration* declaration : declarations) {
    if (declaration->kind != DeclarationKind::helper &&
        declaration->kind != DeclarationKind::operation)
      continue;
    const Rules rules(source, declarations,
                      fmt::format("{}: {}", describe(source), describe(*declaration)), on_lanes);
    const std::vector<Token> tokens = resolve_names(*declaration);
    rules.check(tokens);
    rules.check_helper(*declaration, tokens);
  }
  if (source.kind != FunctionKind::block)
    Rules(source, declarations, describe(source), on_lanes).check(resolve_names(source));
}

}  // namespace scfree::detail
