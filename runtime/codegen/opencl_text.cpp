#include "codegen/opencl_text.hpp"

#include <fmt/format.h>

#include <charconv>

#include <scfree/error.hpp>

#include "codegen/failed_check.hpp"
#include "codegen/names.hpp"
#include "codegen/user_text.hpp"

namespace scfree::detail {
namespace {

bool is_floating(std::string_view number) {
  const bool is_hex = number.starts_with("0x") || number.starts_with("0X");
  return number.find_first_of(is_hex ? "pP" : ".eE") != number.npos;
}

bool is_literal_below(const Token& subscript, Index count) {
  return literal_value(subscript.inside).value_or(count) < count;
}

/// Whether the head of a `for` steps a variable toward its bound, so that the loop ends whatever it
/// reads.
bool counts_to_a_bound(Tokens condition, Tokens step) {
  const auto is_logic = [](const Token& token) { return token.is("||"); };
  return step.size() == 2 && have_side_effect(step) &&
         peek(condition, 1).is_any({"<", "<=", ">", ">="}) &&
         condition.front().is_any({step[0].text, step[1].text}) &&
         std::ranges::none_of(condition, is_logic);
}

/// Writes one text: a function's body, or a declaration.
class Rewriter {
 public:
  /// `shape` is null for a declaration.
  Rewriter(const Source& source, const FunctionShape* shape, std::string_view real,
           const Capabilities& device)
      : source_(&source), shape_(shape), real_(real), device_(&device) {}

  std::string write(Tokens tokens) const;

 private:
  /// The text for some tokens, and how many they are.
  struct Piece {
    std::string text;
    std::size_t size = 1;
  };

  Piece piece_at(Tokens tokens, std::size_t index) const;
  std::string brackets_at(Tokens tokens, std::size_t index) const;
  Piece name_at(Tokens tokens, std::size_t index) const;
  Piece type(Tokens tokens) const;
  std::string number_at(Tokens tokens, std::size_t index) const;
  std::optional<Piece> division(Tokens tokens) const;
  Piece parameter(Tokens tokens) const;
  std::string subscript(const Token& array, Check check, const Token& brackets, Index count) const;
  std::string read(const Token& field, Tokens offsets) const;
  std::string call(const Token& function, Tokens arguments) const;
  std::string loop_head(const Token& keyword, Tokens head) const;
  std::optional<Piece> eager_logic_at(Tokens tokens, std::size_t index) const;

  bool is_checked(Tokens tokens) const;
  bool has_checks(Tokens tokens) const;
  bool is_made_single(Tokens tokens, std::size_t index) const;
  bool is_single(const Token& type) const;
  void require_f64(std::string_view what, std::string_view remedy) const;
  [[noreturn]] void refuse(const std::string& problem) const;

  const Source* source_;
  const FunctionShape* shape_;
  std::string_view real_;
  const Capabilities* device_;
  bool in_float_list_ = false;  // In the initializer of an array of floats.
};

std::string Rewriter::write(Tokens tokens) const {
  std::string text;
  for (std::size_t index = 0; index < tokens.size();) {
    const Piece piece = piece_at(tokens, index);
    const bool is_attached = index == 0 || tokens[index].is_any({"(", "[", ",", ";"});
    text.append(is_attached ? "" : " ").append(piece.text);
    index += piece.size;
  }
  return text;
}

Rewriter::Piece Rewriter::piece_at(Tokens tokens, std::size_t index) const {
  if (source_->kind != FunctionKind::plain && begins_operand(tokens, index)) {
    if (std::optional<Piece> logic = eager_logic_at(tokens, index)) return *logic;
    if (std::optional<Piece> quotient = division(tokens.subspan(index))) return *quotient;
  }
  const Token& token = tokens[index];
  if (token.kind == Token::Kind::name) return name_at(tokens, index);
  if (token.kind == Token::Kind::number) return {number_at(tokens, index)};
  if (token.kind == Token::Kind::brackets) return {brackets_at(tokens, index)};
  // OpenCL C takes no floating condition.
  return {token.is("?") && has_arithmetic_condition(tokens, index) ? "!= 0 ?"
                                                                   : std::string(token.text)};
}

std::string Rewriter::brackets_at(Tokens tokens, std::size_t index) const {
  const Token& token = tokens[index];
  Rewriter inner = *this;
  inner.in_float_list_ =
      token.is("{") && peek(tokens, index - 1).is("=") && is_single(peek(tokens, index - 4));
  std::string text = inner.write(token.inside);
  // C makes an enum unsigned unless it has a negative value, where C++ promotes it to an int.
  const bool is_enum =
      token.is("{") && (peek(tokens, index - 1).is("enum") || peek(tokens, index - 2).is("enum"));
  if (is_enum && !token.inside.empty())
    text += fmt::format("{} scfree_below_{} = -1", token.inside.back().is(",") ? "" : ",",
                        token.inside.front().text);
  return fmt::format("{}{}{}", token.text, text, closing_of(token));
}

Rewriter::Piece Rewriter::name_at(Tokens tokens, std::size_t index) const {
  const Token& name = tokens[index];
  const Token& next = peek(tokens, index + 1);
  if (name.is_any({"std", "scfree"}) && next.is("::") &&
      peek(tokens, index + 2).meaning == Meaning::type)
    return {"", 2};
  switch (name.meaning) {
    case Meaning::users:
      return {device_name(name.text)};
    case Meaning::parameter:
      return parameter(tokens.subspan(index));
    case Meaning::built_in:
      return {call(name, next.inside), 2};
    case Meaning::type:
      return type(tokens.subspan(index));
    case Meaning::fixed:
      break;
  }
  if (peek(tokens, index - 1).is_any({".", "->"})) return {std::string(name.text)};
  if (name.is_any({"for", "while"})) return {loop_head(name, next.inside), 2};
  if (name.is("__attribute__")) return {std::string(name.text) + spelling_of(next), 2};
  if (name.is("static")) return {""};  // It is a constant, and OpenCL C 1.2 has no static locals.
  if (name.is_any({"CHAR_MIN", "CHAR_MAX"}) && !source_->char_is_signed)
    return {name.is("CHAR_MIN") ? "0" : "UCHAR_MAX"};
  if (name.text.starts_with("M_") && !device_->f64 && is_made_single(tokens, index))
    return {fmt::format("{}_F", name.text)};
  if (is_double_macro(name.text)) require_f64(name.text, "write it as a float");
  return {std::string(standard_alias(name.text).value_or(name.text))};
}

/// OpenCL's `long` has 64 bits, as C's `long long` has, and its `char` is always signed.
Rewriter::Piece Rewriter::type(Tokens tokens) const {
  const auto is_word = [](const Token& token) {
    return token.meaning == Meaning::type || token.is("const");
  };
  const Tokens words(tokens.begin(), std::ranges::find_if_not(tokens, is_word));
  const auto has = [&](std::string_view word) {
    return std::ranges::count(words, word, &Token::text) > 0;
  };
  if (has("long") && has("double")) refuse("it has no long double");

  std::vector<std::string_view> spelled;
  if (has("char") && !has("signed") && !has("unsigned") && !source_->char_is_signed)
    spelled.emplace_back("unsigned");
  for (const Token& word : words) {
    if (word.is_any({"real", "Real"}) && real_.empty())
      refuse("only functions and helpers have a `real` there; name float or double");
    if (word.is("long") && std::ranges::count(spelled, "long") > 0) continue;
    spelled.push_back(
        word.is_any({"real", "Real"}) ? real_ : standard_alias(word.text).value_or(word.text));
  }
  return {fmt::format("{}", fmt::join(spelled, " ")), words.size()};
}

std::string Rewriter::number_at(Tokens tokens, std::size_t index) const {
  std::string text(tokens[index].text);
  std::erase(text, '\'');
  if (!is_floating(text)) {
    if (const std::size_t twice = std::min(text.find("ll"), text.find("LL")); twice != text.npos)
      text.erase(twice, 1);
    return text;
  }
  if (text.ends_with('l') || text.ends_with('L')) refuse("it has no long double");
  if (device_->f64 || text.ends_with('f') || text.ends_with('F')) return text;

  if (!is_made_single(tokens, index)) require_f64(text, fmt::format("write {}f", text));
  const bool is_hex = text.find_first_of("xX") != text.npos;
  double value = 0;
  std::from_chars(text.data() + (is_hex ? 2 : 0), text.data() + text.size(), value,
                  is_hex ? std::chars_format::hex : std::chars_format::general);
  return number_text("float", static_cast<float>(value));
}

/// The longest division of lanes that `tokens` begin with. One whose result is never used may have
/// a divisor of 0, from which a device's compiler would conclude that it is not 0.
std::optional<Rewriter::Piece> Rewriter::division(Tokens tokens) const {
  const auto guarded = [&](const Token& sign, Tokens dividend, Tokens divisor) {
    return fmt::format("scfree_{}({}, {})", sign.text.front() == '/' ? "quotient" : "remainder",
                       write(dividend), write(divisor));
  };
  const auto needs_guard = [](Tokens dividend, Tokens divisor) {
    const bool is_literal = divisor.size() == 1 && divisor.front().kind == Token::Kind::number;
    return !is_literal && (vary(dividend) || vary(divisor));
  };
  std::size_t size = operand_size(tokens);
  if (peek(tokens, size).is_any({"/=", "%="})) {
    const Tokens target = tokens.first(size);
    const Tokens divisor = tokens.subspan(size + 1, expression_size(tokens.subspan(size + 1)));
    if (have_side_effect(target) || !needs_guard(target, divisor)) return std::nullopt;
    return Piece{write(target) + " = " + guarded(tokens[size], target, divisor),
                 size + 1 + divisor.size()};
  }
  Tokens dividend;
  Tokens divisor;
  while (peek(tokens, size).is_any({"*", "/", "%"})) {
    const Tokens next = tokens.subspan(size + 1, operand_size(tokens.subspan(size + 1)));
    if (!tokens[size].is("*") && needs_guard(tokens.first(size), next)) {
      dividend = tokens.first(size);
      divisor = next;
    }
    size += 1 + next.size();
  }
  if (divisor.empty()) return std::nullopt;
  return Piece{guarded(tokens[dividend.size()], dividend, divisor),
               dividend.size() + 1 + divisor.size()};
}

Rewriter::Piece Rewriter::parameter(Tokens tokens) const {
  const Token& name = tokens.front();
  if (shape_->parameters[name.position].is_field() && peek(tokens, 1).is("("))
    return {read(name, tokens[1].inside), 2};
  const auto found = shape_->rows.find(name.position);
  if (found == shape_->rows.end()) return {device_name(name.text)};

  const RowShape& row = found->second;
  const std::size_t subscripts = row.ends > 0 ? 2 : 1;
  if (!peek(tokens, 1).is("[") || !peek(tokens, subscripts).is("["))
    refuse(fmt::format("\"{0}\" can be used there only as {0}{1}[column], or in columns({0})",
                       name.text, row.ends > 0 ? "[end]" : ""));
  return {device_name(name.text) +
              (row.ends > 0 ? subscript(name, Check::end, tokens[1], row.ends) : "") +
              subscript(name, Check::column, tokens[subscripts], row.columns),
          1 + subscripts};
}

std::string Rewriter::subscript(const Token& array, Check check, const Token& brackets,
                                Index count) const {
  const std::string index = write(brackets.inside);
  if (is_literal_below(brackets, count)) return fmt::format("[{}]", index);
  return fmt::format("[scfree_index(scfree_checks, {}, ({}), {})]",
                     check_code(array.position, check), index, count);
}

/// As a macro of cl_kernels/stencil/stencil.cl.
std::string Rewriter::read(const Token& field, Tokens offsets) const {
  const std::vector<Tokens> each = split(offsets, ",");
  std::string text = fmt::format("SCFREE_READ_{}(field_{}", each.size(), field.position);
  const std::optional<int> radius = shape_->radius_to_check;
  const bool suits_grid = std::ssize(each) == shape_->dimensions;
  const std::uint32_t code =
      check_code(field.position, suits_grid ? Check::offset : Check::offset_count);
  for (const Tokens offset : each) {
    text += radius ? fmt::format(", scfree_offset(scfree_checks, {}, {}, {})", code, write(offset),
                                 suits_grid ? *radius : -1)
                   : ", " + write(offset);
  }
  return text + ")";
}

std::string Rewriter::call(const Token& function, Tokens arguments) const {
  const Token& first = peek(arguments, 0);
  if (function.is("columns") && arguments.size() == 1)
    return fmt::format("columns({})", device_name(first.text));
  if (function.is_any({"extent", "coordinate"}) && shape_->radius_to_check) {
    return fmt::format("{}({}, scfree_index(scfree_checks, {}, {}, {}))", function.text,
                       device_name(first.text), check_code(first.position, Check::axis),
                       write(arguments.subspan(2)), shape_->dimensions);
  }
  // The CPU evaluates every argument. The macros of vocabulary.cl skip those that do not matter.
  const bool is_eager = function.is_any({"select", "emit", "emit_if"}) &&
                        (has_checks(arguments) || have_side_effect(arguments));
  const bool has_overloads =
      function.is_any({"fmin", "fmax", "fma", "fmod", "pow", "atan2", "hypot", "copysign", "floor",
                       "ceil", "trunc", "round", "rint"});
  return fmt::format("{}{}({})",
                     is_eager        ? "scfree_eager_"
                     : has_overloads ? "scfree_"
                                     : "",
                     function.text, write(arguments));
}

/// A failed check throws on the CPU. A device goes on with some valid index, and so must leave any
/// loop that waits for a value.
std::string Rewriter::loop_head(const Token& keyword, Tokens head) const {
  if (keyword.is("while")) return fmt::format("while (!SCFREE_HAS_FAILED && ({}))", write(head));
  const std::vector<Tokens> parts = split(head, ";");
  if (parts.size() != 3 || counts_to_a_bound(parts[1], parts[2]))
    return fmt::format("for ({})", write(head));
  return fmt::format("for ({}; !SCFREE_HAS_FAILED && ({}); {})", write(parts[0]),
                     parts[1].empty() ? "true" : write(parts[1]), write(parts[2]));
}

/// The longest `&&` or `||` that begins at `index`, and whose right side has checks that lanes
/// cannot skip.
std::optional<Rewriter::Piece> Rewriter::eager_logic_at(Tokens tokens, std::size_t index) const {
  if (shape_ == nullptr) return std::nullopt;
  std::size_t last = 0;
  for (std::size_t i = index + 1; i < tokens.size() && !tokens[i].is(";"); ++i) {
    if (!tokens[i].is_any({"&&", "||"})) continue;
    const auto [left, right] = logical_operands(tokens, i);
    if (left.data() == &tokens[index] && (vary(left) || vary(right)) && has_checks(right)) last = i;
  }
  if (last == 0) return std::nullopt;
  const auto [left, right] = logical_operands(tokens, last);
  return Piece{fmt::format("((({}) != 0) {} (({}) != 0))", write(left), tokens[last].text.front(),
                           write(right)),
               left.size() + 1 + right.size()};
}

/// Of the use of a parameter that `tokens` begin with.
bool Rewriter::is_checked(Tokens tokens) const {
  const auto found = shape_->rows.find(tokens.front().position);
  if (found == shape_->rows.end())
    return shape_->radius_to_check && !peek(tokens, 1).inside.empty();
  const auto [columns, ends] = found->second;
  return peek(tokens, 1).is("[") && ((ends > 0 && !is_literal_below(tokens[1], ends)) ||
                                     !is_literal_below(peek(tokens, ends > 0 ? 2 : 1), columns));
}

bool Rewriter::has_checks(Tokens tokens) const {
  for (std::size_t i = 0; shape_ != nullptr && i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (token.meaning == Meaning::built_in && token.is_any({"at", "at_if"})) return true;
    if (token.meaning == Meaning::parameter && is_checked(tokens.subspan(i))) return true;
    if (has_checks(token.inside)) return true;
  }
  return false;
}

bool Rewriter::is_single(const Token& type) const {
  return type.meaning == Meaning::type &&
         (type.is_any({"float", "Float"}) || (type.is_any({"real", "Real"}) && real_ == "float"));
}

/// Whether the double at `index` is at once cast to a float, or initializes one, and so needs no
/// f64.
bool Rewriter::is_made_single(Tokens tokens, std::size_t index) const {
  const std::size_t first = index - (peek(tokens, index - 1).is("-") ? 1 : 0);
  const Token& before = peek(tokens, first - 1);
  if (before.is("(")) return before.inside.size() == 1 && is_single(before.inside.front());
  const bool is_whole_value = peek(tokens, index + 1).is_any({";", ",", ""});
  return is_whole_value && (before.is("=") ? is_single(peek(tokens, first - 3))
                                           : in_float_list_ && before.is_any({",", ""}));
}

void Rewriter::require_f64(std::string_view what, std::string_view remedy) const {
  if (!device_->f64) refuse(fmt::format("it has no f64, and {} is a double; {}", what, remedy));
}

void Rewriter::refuse(const std::string& problem) const {
  throw DeviceError(
      fmt::format("{} cannot run {}: {}", device_->name, describe(*source_), problem));
}

/// A helper becomes a macro, which passes on whether a check has failed. If it has a `real`, that
/// is its arguments': the macro then also chooses between an overload for each.
std::string helper_text(const Declaration& helper, Tokens tokens, const Source& user,
                        const Capabilities& device) {
  const auto parameters = std::ranges::find(tokens, std::string_view("("), &Token::text);
  const Tokens result(tokens.begin(), parameters - 1);
  const bool takes_nothing = parameters->inside.empty() ||
                             (parameters->inside.size() == 1 && parameters->inside[0].is("void"));
  const Tokens declared = takes_nothing ? Tokens{} : Tokens(parameters->inside);
  const bool has_real = any_token(tokens, [](const Token& token) {
    return token.meaning == Meaning::type && token.is_any({"real", "Real"});
  });
  const std::string name = device_name(helper.name);

  std::string text;
  for (const std::string_view real : {"float", "double"}) {
    if (real == "double" && !(has_real && device.f64)) continue;
    const Rewriter rewriter(user, nullptr, real, device);
    text += fmt::format(
        "__attribute__((overloadable)) {} scfree_{}(ScfreeTag_{} scfree_real, {}{}const bool "
        "scfree_has_failed) {} ",
        rewriter.write(result), name, real, rewriter.write(declared), takes_nothing ? "" : ", ",
        rewriter.write({parameters + 1, tokens.end()}));
  }
  std::vector<std::string> arguments;
  std::string passed;
  std::string is_double = "0";
  for (std::size_t i = 0; i < split(declared, ",").size(); ++i) {
    passed += arguments.emplace_back(fmt::format("scfree_{}", i)) + ", ";
    if (has_real) is_double += fmt::format(" || SCFREE_IS_DOUBLE({})", arguments.back());
  }
  return text +
         fmt::format("\n#define {0}({1}) scfree_{0}(SCFREE_REAL_IF({2}), {3}SCFREE_HAS_FAILED)",
                     name, fmt::join(arguments, ", "), is_double, passed);
}

void refuse_macros(const Source& user, std::string_view written, std::string_view expanded) {
  if (const std::optional<std::string_view> macro = first_macro(written, expanded)) {
    throw BuildError(
        fmt::format("{} uses the macro {}, which a device does not see; undefine it, or declare it "
                    "with SCFREE_CONSTANT or SCFREE_HELPER",
                    describe(user), *macro));
  }
}

}  // namespace

std::string opencl_body(const Source& function, const FunctionShape& shape, std::string_view real,
                        const Capabilities& device) {
  refuse_macros(function, function.text, function.expanded);
  return Rewriter(function, &shape, real, device).write(resolve_names(function));
}

std::string opencl_declaration(const Declaration& declaration, const Source& user,
                               const Capabilities& device) {
  const std::string name = device_name(declaration.name);
  // Some compilers take no constant in the expression for another, so devices get the host's value.
  if (declaration.number)
    return fmt::format("__constant const {} {} = {};", declaration.text, name,
                       number_text(declaration.text, *declaration.number));

  refuse_macros(user, declaration.text, declaration.expanded);
  const std::vector<Token> tokens = resolve_names(declaration);
  if (declaration.kind == DeclarationKind::helper)
    return helper_text(declaration, tokens, user, device);
  std::string text = Rewriter(user, nullptr, "", device).write(tokens);
  if (declaration.kind == DeclarationKind::constant) return "__constant " + text;
  if (declaration.kind == DeclarationKind::structure)
    return fmt::format("{} SCFREE_SELECTS({}, {}, {})", text, name, name, name);
  return text;
}

}  // namespace scfree::detail
