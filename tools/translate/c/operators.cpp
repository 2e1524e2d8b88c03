// Before version 17 libclang does not tell which operator a node is, and no version tells which
// parts a `for` has. Tokens do, but not those of a macro. So each function is printed, which
// expands its macros, and parsed again; the copy's tokens then speak for the original's nodes.
#include <algorithm>
#include <cctype>
#include <set>

#include "c/syntax.hpp"

namespace scfree::translate::c {
namespace {

constexpr std::string_view copy_prefix = "scfree_copy_of_";

bool is_function_definition(const Syntax& node) {
  return node.kind == CXCursor_FunctionDecl && node.entity->definition == &node;
}

std::set<std::string> words_in(std::string_view text) {
  std::set<std::string> words;
  std::string word;
  for (const char c : text) {
    if (std::isalpha(static_cast<unsigned char>(c)) != 0 || c == '_' ||
        (!word.empty() && c >= '0' && c <= '9')) {
      word += c;
    } else if (!word.empty()) {
      words.insert(std::exchange(word, {}));
    }
  }
  return words;
}

std::string copy_of(const Syntax& function) {
  const std::unique_ptr<void, void (*)(CXPrintingPolicy)> policy(
      clang_getCursorPrintingPolicy(function.cursor), clang_PrintingPolicy_dispose);
  clang_PrintingPolicy_setProperty(policy.get(), CXPrintingPolicy_Bool, 0);
  const std::string printed = text_of(clang_getCursorPrettyPrinted(function.cursor, policy.get()));
  std::string text;
  for (const std::string& word : words_in(printed)) text += fmt::format("#undef {}\n", word);
  return fmt::format("{0}#define {1} {2}{1}\n{3}\n#undef {1}\n", text, function.entity->name,
                     copy_prefix, printed);
}

std::vector<const Syntax*> unread_nodes(const Syntax& function) {
  std::vector<const Syntax*> nodes;
  function.for_each([&](const Syntax& node) {
    if (node.kind == CXCursor_UnaryOperator || node.kind == CXCursor_BinaryOperator ||
        node.kind == CXCursor_CompoundAssignOperator || node.kind == CXCursor_ForStmt)
      nodes.push_back(&node);
  });
  return nodes;
}

class Reader {
 public:
  explicit Reader(const Unit& copies) : tokens_(copies.tokens()) {}

  std::string operator_of(const Syntax& copy) const {
    if (copy.kind != CXCursor_UnaryOperator) return token_at(copy[0].span.end)->text;
    const bool is_prefix = copy.span.begin < copy[0].span.begin;
    return is_prefix ? token_at(copy.span.begin)->text : "x" + token_at(copy[0].span.end)->text;
  }

  /// For each child of a `for`, which of the four parts it is.
  std::vector<std::size_t> parts_of(const Syntax& copy) const {
    std::vector<std::size_t> ends;
    int depth = 0;
    for (auto token = token_at(copy.span.begin) + 1; token < tokens_.end() && ends.size() < 3;
         ++token) {
      depth += token->text == "(" ? 1 : token->text == ")" ? -1 : 0;
      if (depth == 0 || (depth == 1 && token->text == ";")) ends.push_back(token->span.begin);
    }
    std::vector<std::size_t> parts;
    parts.reserve(copy.children.size());
    for (const Syntax* child : copy.children)
      parts.push_back(std::ranges::upper_bound(ends, child->span.begin) - ends.begin());
    return parts;
  }

 private:
  std::vector<Token>::const_iterator token_at(std::size_t offset) const {
    return std::min(
        std::ranges::lower_bound(tokens_, offset, {}, [](const Token& t) { return t.span.begin; }),
        tokens_.end() - 1);
  }

  std::vector<Token> tokens_;
};

}  // namespace

void Tree::read_operators(const std::vector<std::string>& flags) {
  std::string text = unit_->text() + "\n\n";
  for (const Syntax* node : declarations_) {
    if (is_function_definition(*node)) text += copy_of(*node);
  }
  const Unit unit(unit_->path(), text, flags);
  const Tree copies(unit);
  const Reader reader(unit);
  const auto alike = [](const Syntax* a, const Syntax* b) {
    return a->kind == b->kind && a->children.size() == b->children.size();
  };
  for (const Syntax* function : declarations_) {
    if (!is_function_definition(*function)) continue;
    const auto copy = std::ranges::find_if(copies.declarations(), [&](const Syntax* node) {
      return is_function_definition(*node) &&
             node->entity->name == std::string(copy_prefix) + function->entity->name;
    });
    if (copy == copies.declarations().end()) continue;
    const std::vector<const Syntax*> own = unread_nodes(*function);
    const std::vector<const Syntax*> twins = unread_nodes(**copy);
    if (!std::ranges::equal(own, twins, alike)) continue;
    readable_.push_back(function);
    for (std::size_t i = 0; i < own.size(); ++i) {
      auto& node = const_cast<Syntax&>(*own[i]);  // It is in `nodes_`.
      if (node.kind != CXCursor_ForStmt) {
        node.op = reader.operator_of(*twins[i]);
        continue;
      }
      const Syntax* nothing =
          &nodes_.emplace_back(Syntax{.origin = node.origin, .span = {}, .parent = &node});
      const std::vector<const Syntax*> present =
          std::exchange(node.children, std::vector(4, nothing));
      const std::vector<std::size_t> parts = reader.parts_of(*twins[i]);
      for (std::size_t child = 0; child < parts.size(); ++child)
        node.children[parts[child]] = present[child];
    }
  }
}

}  // namespace scfree::translate::c
