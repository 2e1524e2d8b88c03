#include "codegen/user_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include <scfree/error.hpp>

namespace scfree::detail {
namespace {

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

}  // namespace

std::string describe(const Source& source) {
  return fmt::format("{} ({}:{})", source.name, source.file, source.line);
}

std::string describe(const Declaration& declaration) {
  return fmt::format("{} ({}:{})", declaration.name, declaration.file, declaration.line);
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

std::string_view parameter_type(std::string_view parameters, std::string_view name) {
  const std::string_view before = parameters.substr(0, name.data() - parameters.data());
  return before.substr(before.find_last_of(",(") + 1);
}

bool is_constant(std::string_view parameters, std::string_view name) {
  const std::string_view type = parameter_type(parameters, name);
  return type.find("Constant") != std::string_view::npos && mentions(type, "Constant") &&
         mentions(type, "int");
}

bool calls(std::string_view text, std::string_view word) {
  for (std::size_t at = text.find(word); at != text.npos; at = text.find(word, at + 1)) {
    const std::size_t next = text.find_first_not_of(' ', at + word.size());
    if ((at == 0 || !in_identifier(text[at - 1])) && next != text.npos && text[next] == '(')
      return true;
  }
  return false;
}

std::vector<const Declaration*> declarations_named(const Source& source,
                                                   std::span<const std::string_view> also) {
  std::set<std::string_view> wanted = identifiers(source.text);
  wanted.insert(also.begin(), also.end());
  // A declaration names only earlier ones, so one walk back finds all.
  std::vector<const Declaration*> used;
  for (const Declaration* next = source.declarations; next != nullptr; next = next->previous) {
    if (!wanted.contains(next->name)) continue;
    used.push_back(next);
    wanted.merge(identifiers(next->text));
  }
  std::ranges::reverse(used);
  return used;
}

std::vector<const Declaration*> declarations_used(const Source& source,
                                                  std::span<const std::string_view> also) {
  std::vector<const Declaration*> used = declarations_named(source, also);
  for (const Declaration* later : used) {
    const Declaration* first = *std::ranges::find(used, later->name, &Declaration::name);
    if (first == later) continue;
    throw BuildError(fmt::format(
        "{} names {}, which is declared at {}:{} and at {}:{}; a device has no namespaces, so "
        "rename one",
        describe(source), first->name, first->file, first->line, later->file, later->line));
  }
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

std::string device_name(std::string_view name) { return fmt::format("user_{}", name); }

std::string number_text(std::string_view type, long double value) {
  if (std::isnan(value)) return "NAN";
  if (std::isinf(value)) return value < 0 ? "-INFINITY" : "INFINITY";
  if (type == "float" || type == "double")
    return fmt::format("{:a}{}", static_cast<double>(value), type == "float" ? "f" : "");
  return fmt::format("({}){:.0f}UL", type, value);
}

std::string define_names(std::span<const Declaration* const> declarations) {
  std::string text;
  for (const Declaration* declaration : declarations)
    text += fmt::format("#undef {0}\n#define {0} {1}\n", declaration->name,
                        device_name(declaration->name));
  return text;
}

std::string undefine_names(std::span<const Declaration* const> declarations) {
  std::string text;
  for (const Declaration* declaration : declarations)
    text += fmt::format("#undef {}\n", declaration->name);
  return text;
}

}  // namespace scfree::detail
