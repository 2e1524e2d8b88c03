#include "c/pragma.hpp"

#include <algorithm>
#include <span>

#include "c/types.hpp"
#include "c/uses.hpp"

namespace scfree::translate::c {
namespace {

constexpr std::string_view usage = "write #pragma scfree arrays(data[n * 3], sums[k])";

/// Whether what lies between two tokens ends a directive.
bool ends_line(std::string_view gap) {
  for (std::size_t i = 0; i < gap.size(); ++i) {
    const std::string_view rest = gap.substr(i);
    if (rest.starts_with("\n") || rest.starts_with("//")) return true;
    if (rest.starts_with("/*")) i = std::min(gap.find("*/", i + 2), gap.size()) + 1;
    if (rest.starts_with("\\")) i = std::min(gap.find('\n', i), gap.size());
  }
  return false;
}

class Parser {
 public:
  Parser(const Directive& directive, Mark& mark)
      : rest_(std::span(directive.tokens).subspan(2)), mark_(&mark) {}

  void run() {
    while (!rest_.empty()) {
      if (take("own_rows")) {
        mark_->own_rows = true;
        continue;
      }
      const bool lists_arrays = take("arrays");
      if ((!lists_arrays && !take("split")) || !take("(")) fail();
      for (bool first = true; !take(")"); first = false) {
        if (!first && !take(",")) fail();
        lists_arrays ? read_array() : mark_->split.push_back(until({",", ")"}));
      }
    }
  }

 private:
  void read_array() {
    Listing listing{until({"[", ",", ")"}), {}};
    if (!take("["))
      refuse(mark_->origin, "`{}` has no length in the pragma; {}", listing.pointer_text, usage);
    listing.length_text = until({"]"});
    take("]");
    for (; take("["); take("]")) listing.row_texts.push_back(until({"]"}));
    if (std::ranges::count(mark_->arrays, listing.pointer_text, &Listing::pointer_text) > 0)
      refuse(mark_->origin, "the pragma lists `{}` twice", listing.pointer_text);
    mark_->arrays.push_back(listing);
  }

  /// The tokens up to one of `stops` that is outside all brackets.
  std::string until(std::initializer_list<std::string_view> stops) {
    std::string text;
    std::size_t end = 0;
    for (int depth = 0; !rest_.empty(); rest_ = rest_.subspan(1)) {
      const Token& token = rest_.front();
      if (depth == 0 && std::ranges::count(stops, token.text) > 0 && !text.empty()) return text;
      depth += token.text == "(" || token.text == "["   ? 1
               : token.text == ")" || token.text == "]" ? -1
                                                        : 0;
      if (depth < 0 || token.text == ";" || token.text == "{" || token.text == "}") break;
      text += (text.empty() || token.span.begin == end ? "" : " ") + token.text;
      end = token.span.end;
    }
    fail();
  }

  bool take(std::string_view word) {
    if (rest_.empty() || rest_.front().text != word) return false;
    rest_ = rest_.subspan(1);
    return true;
  }

  [[noreturn]] void fail() const {
    refuse(
        mark_->origin, "the pragma {}; {}",
        rest_.empty() ? "ends too soon" : fmt::format("has an unexpected `{}`", rest_.front().text),
        usage);
  }

  std::span<const Token> rest_;
  Mark* mark_;
};

const Syntax& function_after(const Mark& mark, const Tree& tree) {
  const auto next = std::ranges::find_if(tree.declarations(), [&](const Syntax* node) {
    return node->is_in_main_file && node->span.end > mark.span.begin;
  });
  if (next == tree.declarations().end() || (*next)->kind != CXCursor_FunctionDecl ||
      (*next)->span.begin < mark.span.begin)
    refuse(mark.origin, "the pragma must stand just before a function");
  const Syntax* function = (*next)->entity->definition;
  if (function == nullptr || !function->is_in_main_file ||
      !function->children.back()->owns_its_text())
    refuse(mark.origin, "the body of `{}` must be written in this file", (*next)->entity->name);
  return *function;
}

std::string declarations_of(const Mark& mark) {
  std::string text;
  for (const Listing& listing : mark.arrays) {
    text += fmt::format("(void)({}); (void)({}); ", listing.pointer_text, listing.length_text);
    for (const std::string& side : listing.row_texts) text += fmt::format("(void)({}); ", side);
  }
  return text;
}

/// Of what the pointer points to, as `[3][4]`; empty unless that is an array.
std::string row_dimensions(const Listing& listing) {
  std::string text;
  for (CXType row = pointee_of(listing.pointer->type); is_array(row); row = pointee_of(row))
    text += fmt::format("[{}]", clang_getArraySize(row));
  return text;
}

/// `written` are the values of the listing's further dimensions.
void check_rows(const Listing& listing, const std::string& written, const Mark& mark) {
  const std::string dimensions = row_dimensions(listing);
  if (written.empty() || written == dimensions) return;
  if (dimensions.empty())
    refuse(mark.origin, "`{0}` has one dimension; write its length as {0}[({1}) * ({2})]",
           listing.pointer_text, listing.length_text, fmt::join(listing.row_texts, ") * ("));
  refuse(mark.origin, "the rows of `{}` are {} by its type, not [{}]", listing.pointer_text,
         dimensions, fmt::join(listing.row_texts, "]["));
}

void check(const Listing& listing, const Mark& mark) {
  if (!is_pointer(listing.pointer->type) && !is_array(listing.pointer->type))
    refuse(mark.origin, "`{}` is listed as an array, but is no pointer", listing.pointer_text);
  if (clang_Type_getSizeOf(pointee_of(listing.pointer->type)) <= 0)
    refuse(mark.origin,
           "the elements of `{}` have no fixed size; pass a pointer to numbers or structs",
           listing.pointer_text);
  for (const Entity* variable : variables_in(*listing.length)) {
    if (variable->is_parameter() && may_change(*variable, *mark.function))
      refuse(
          mark.origin,
          "the length of `{}` depends on `{}`, which the function changes; change a copy instead",
          listing.pointer_text, variable->name);
  }
  const std::optional<Type> length = number_type(listing.length->type);
  if (!length || is_floating(*length))
    refuse(mark.origin, "the length of `{}` is no integer", listing.pointer_text);
}

}  // namespace

std::string Listing::doubt() const {
  const std::string dimensions = row_dimensions(*this);
  if (dimensions.empty() || !row_texts.empty()) return {};
  return fmt::format(
      "`{0}` points to rows, so its length `{1}` counts rows and not numbers, and the loop does "
      "not show that there are so many; in the pragma write every dimension, as {0}[rows]{2}",
      pointer_text, length_text, dimensions);
}

bool Directive::starts_with(std::initializer_list<std::string_view> words) const {
  return tokens.size() >= words.size() &&
         std::equal(words.begin(), words.end(), tokens.begin(),
                    [](std::string_view word, const Token& token) { return word == token.text; });
}

std::vector<Directive> directives_of(const Unit& unit) {
  std::vector<Directive> directives;
  bool is_inside = false;
  std::size_t end = 0;
  for (const Token& token : unit.tokens()) {
    const bool starts_line = end == 0 || ends_line(unit.text({end, token.span.begin}));
    end = token.span.end;
    if (starts_line) is_inside = token.text == "#";
    if (is_inside && starts_line) directives.push_back({{}, token.span, token.line});
    if (is_inside && !starts_line) directives.back().tokens.push_back(token);
    if (is_inside) directives.back().span.end = end;
  }
  return directives;
}

std::string declare_listings(const Unit& unit, const Tree& tree, std::vector<Mark>& marks) {
  Edits edits;
  for (const Directive& directive : directives_of(unit)) {
    if (!directive.starts_with({"pragma", "scfree"})) continue;
    Mark mark{{unit.path(), directive.line}, directive.span, {}};
    Parser(directive, mark).run();
    const Syntax& function = function_after(mark, tree);
    mark.function_name = function.entity->name;
    if (std::ranges::count(marks, mark.function_name, &Mark::function_name) > 0)
      refuse(mark.origin, "`{}` has two pragmas; join them, with \\ at the end of a line",
             mark.function_name);
    edits.insert(function.children.back()->span.begin + 1, declarations_of(mark));
    marks.push_back(std::move(mark));
  }
  if (marks.empty()) refuse({unit.path(), 1}, "no function is marked; before one, {}", usage);
  return edits.applied_to(unit.text());
}

void find_listings(const Unit& unit, const Tree& tree, std::vector<Mark>& marks) {
  for (Mark& mark : marks) {
    mark.function =
        (*std::ranges::find(tree.declarations(), mark.function_name, [](const Syntax* node) {
          return node->kind == CXCursor_FunctionDecl ? node->entity->name : "";
        }))->entity->definition;
    const std::size_t begin = mark.body().span.begin + 1;
    mark.declarations = {begin, begin + declarations_of(mark).size()};
  }
  unit.for_each_error([&](CXSourceLocation place, const std::string& problem) {
    const auto mark = std::ranges::find_if(
        marks, [&](const Mark& one) { return offset_of(place) <= one.declarations.end; });
    refuse(mark != marks.end() ? mark->origin : origin_of(place), "in the pragma: {}", problem);
  });
  for (Mark& mark : marks) {
    std::size_t statement = 0;
    for (Listing& listing : mark.arrays) {
      listing.pointer = &mark.body()[statement++][0].bare();
      listing.length = &mark.body()[statement++][0].bare();
      check(listing, mark);
      std::string written;
      for (std::size_t side = 0; side < listing.row_texts.size(); ++side) {
        const Expr known = constant_of(mark.body()[statement++][0].cursor);
        written += fmt::format("[{}]", known ? integer_in(known).value_or(-1) : -1);
      }
      check_rows(listing, written, mark);
    }
  }
}

}  // namespace scfree::translate::c
