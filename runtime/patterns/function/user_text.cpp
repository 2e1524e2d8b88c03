#include "patterns/function/user_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include <scfree/error.hpp>

namespace scfree::detail {
namespace {

bool in_identifier(char c) {
  return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

std::set<std::string_view> identifiers(std::string_view text) {
  std::set<std::string_view> words;
  for (const auto* end = text.begin(); end != text.end();) {
    const auto* begin = std::find_if(end, text.end(), in_identifier);
    end = std::find_if_not(begin, text.end(), in_identifier);
    words.emplace(begin, end);
  }
  return words;
}

std::string_view last_word(std::string_view parameter) {
  parameter = parameter.substr(0, parameter.find_last_not_of(" \t\n") + 1);
  const auto before = std::find_if_not(parameter.rbegin(), parameter.rend(), in_identifier);
  return {before.base(), parameter.end()};
}

/// `text` follows a call's opening parenthesis.
std::size_t count_arguments(std::string_view text) {
  std::size_t commas = 0;
  std::size_t end = 0;
  for (int depth = 1; end < text.size() && depth > 0; ++end) {
    depth += (text[end] == '(') - (text[end] == ')');
    commas += text[end] == ',' && depth == 1 ? 1 : 0;
  }
  return text.find_first_not_of(' ') + 1 == end ? 0 : commas + 1;
}

std::string define_name(std::string_view name) {
  return fmt::format("#undef {0}\n#define {0} user_{0}\n", name);
}

/// Some compilers take no constant in the expression for another, so devices get the host's value.
std::string number_text(std::string_view type, std::string_view name, long double value) {
  std::string literal;
  if (std::isnan(value)) {
    literal = "NAN";
  } else if (std::isinf(value)) {
    literal = value < 0 ? "-INFINITY" : "INFINITY";
  } else if (type == "float" || type == "double") {
    literal = fmt::format("{:a}{}", static_cast<double>(value), type == "float" ? "f" : "");
  } else {
    literal = fmt::format("({}){:.0f}UL", type, value);
  }
  return fmt::format("__constant const {} {} = {};", type, name, literal);
}

}  // namespace

std::string describe(const Source& source) {
  return fmt::format("{} ({}:{})", source.name, source.file, source.line);
}

std::vector<std::string_view> parameter_names(std::string_view parameters) {
  if (parameters.starts_with('(')) parameters = parameters.substr(1, parameters.size() - 2);
  std::vector<std::string_view> names;
  if (parameters.empty()) return names;
  std::size_t begin = 0;
  int depth = 0;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    depth += (parameters[i] == '<') - (parameters[i] == '>');
    if (parameters[i] != ',' || depth > 0) continue;
    names.push_back(last_word(parameters.substr(begin, i - begin)));
    begin = i + 1;
  }
  names.push_back(last_word(parameters.substr(begin)));
  return names;
}

std::vector<std::string_view> checked_parameter_names(const Source& source, std::size_t count) {
  std::vector<std::string_view> names = parameter_names(source.parameters);
  if (names.size() != count || std::ranges::count(names, "") > 0)
    throw InputError(
        fmt::format("{} must name each of its {} parameters", describe(source), count));
  return names;
}

bool is_constant(std::string_view parameters, std::string_view name) {
  const std::string_view before = parameters.substr(0, name.data() - parameters.data());
  const std::string_view type = before.substr(before.find_last_of(',') + 1);
  return type.find("Constant") != std::string_view::npos && mentions(type, "Constant") &&
         mentions(type, "int");
}

bool mentions(std::string_view text, std::string_view word) {
  return identifiers(text).contains(word);
}

std::string rewrite_calls(std::string_view text, std::string_view name,
                          const std::function<std::string(std::size_t arguments)>& opening) {
  std::string rewritten;
  std::size_t copied = 0;
  for (std::size_t at = text.find(name); at != std::string_view::npos;
       at = text.find(name, at + 1)) {
    const std::size_t open = text.find_first_not_of(' ', at + name.size());
    if ((at > 0 && in_identifier(text[at - 1])) || open == std::string_view::npos ||
        text[open] != '(')
      continue;
    rewritten.append(text.substr(copied, at - copied))
        .append(opening(count_arguments(text.substr(open + 1))));
    copied = open + 1;
  }
  return rewritten.append(text.substr(copied));
}

std::vector<const Declaration*> declarations_used(const Source& source,
                                                  std::span<const std::string_view> also) {
  std::set<std::string_view> wanted = identifiers(source.text);
  wanted.insert(also.begin(), also.end());
  // A declaration names only earlier ones, so one walk back finds all.
  std::vector<const Declaration*> used;
  for (const Declaration* next = source.declarations; next != nullptr; next = next->previous) {
    if (!wanted.contains(next->name)) continue;
    if (const auto twin = std::ranges::find(used, next->name, &Declaration::name);
        twin != used.end()) {
      throw BuildError(fmt::format(
          "{} names {}, which is declared at {}:{} and at {}:{}; a device has no namespaces, so "
          "rename one",
          describe(source), next->name, next->file, next->line, (*twin)->file, (*twin)->line));
    }
    used.push_back(next);
    wanted.merge(identifiers(next->text));
  }
  std::ranges::reverse(used);
  return used;
}

std::string line_directive(std::string_view file, int line) {
  std::string quoted;
  for (const char c : file) {
    const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    quoted += plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return fmt::format("#line {} \"{}\"\n", line, quoted);
}

std::string opencl_text(const Declaration& declaration) {
  return fmt::format(
      "{}{}{}\n", define_name(declaration.name), line_directive(declaration.file, declaration.line),
      declaration.number ? number_text(declaration.text, declaration.name, *declaration.number)
                         : std::string(declaration.text));
}

std::string define_names(std::span<const Declaration* const> declarations) {
  std::string text;
  for (const Declaration* declaration : declarations) text += define_name(declaration->name);
  return text;
}

std::string undefine_names(std::span<const Declaration* const> declarations) {
  std::string text;
  for (const Declaration* declaration : declarations)
    text += fmt::format("#undef {}\n", declaration->name);
  return text;
}

}  // namespace scfree::detail
