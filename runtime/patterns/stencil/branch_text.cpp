#include "patterns/stencil/branch_text.hpp"

#include "codegen/names.hpp"
#include "codegen/user_text.hpp"

namespace scfree::detail {
namespace {

bool branches_in_loop(Tokens tokens) {
  const auto is_branch = [](const Token& token) { return token.is("any_lane"); };
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Tokens rest = tokens.subspan(i);
    const bool is_loop = tokens[i].is_any({"for", "while", "do"});
    if (is_loop ? any_token(rest.first(statement_size(rest)), is_branch)
                : branches_in_loop(tokens[i].inside))
      return true;
  }
  return false;
}

bool computes_index(Tokens tokens) {
  return any_token(tokens, [](const Token& token) {
    return token.is("[") && !token.inside.empty() && !literal_value(token.inside);
  });
}

void find_literal_reads(Tokens tokens, std::vector<std::vector<int>>& reads) {
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    find_literal_reads(tokens[i].inside, reads);
    if (tokens[i].meaning != Meaning::parameter || !peek(tokens, i + 1).is("(")) continue;
    const std::vector<Tokens> offsets = split(tokens[i + 1].inside, ",");
    std::vector<int> values;
    for (const Tokens offset : offsets) {
      const bool is_negative = peek(offset, 0).is("-");
      if (const auto size = literal_value(offset.subspan(is_negative ? 1 : 0)))
        values.push_back(static_cast<int>(is_negative ? -*size : *size));
    }
    if (values.size() == offsets.size()) reads.push_back(values);
  }
}

}  // namespace

bool tolerates_any_branch(const Source& stencil) {
  if (!calls(stencil.text, "any_lane")) return true;
  const std::vector<Token> body = parse(stencil.text);
  const auto indexes = [](const Declaration* one) {
    return one->kind == DeclarationKind::helper && computes_index(parse(one->text));
  };
  return !branches_in_loop(body) ||
         !(computes_index(body) || std::ranges::any_of(declarations_named(stencil, {}), indexes));
}

std::vector<std::vector<int>> literal_reads(const Source& stencil) {
  std::vector<std::vector<int>> reads;
  find_literal_reads(resolve_names(stencil), reads);
  return reads;
}

}  // namespace scfree::detail
