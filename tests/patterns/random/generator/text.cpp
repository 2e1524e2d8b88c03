#include "text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace scfree::generator {
namespace {

std::string indented(const std::string& text) {
  std::istringstream lines(text);
  std::string result;
  int depth = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('}')) --depth;
    result += fmt::format("{:{}}{}\n", "", 2 * depth, line);
    if (line.ends_with('{')) ++depth;
  }
  return result;
}

}  // namespace

std::string either(std::string_view on_lanes, std::string_view plain) {
  return fmt::format("`{}`{}`", on_lanes, plain);
}

std::string render(std::string_view text, Twin twin) {
  // Backticks lead from common text to that on lanes, to the plain one, and back.
  const int hidden = twin == Twin::lanes ? 2 : 1;
  int section = 0;
  std::string result;
  for (const char c : text) {
    if (c == '`') {
      section = (section + 1) % 3;
    } else if (section != hidden) {
      result += c;
    }
  }
  return indented(result);
}

std::string expand(std::string_view rule,
                   const std::function<std::string(std::string_view)>& part) {
  std::string text;
  for (auto start = rule.find('$'); start != std::string_view::npos; start = rule.find('$')) {
    const auto end =
        std::min(rule.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", start + 1), rule.size());
    text += rule.substr(0, start);
    text += part(rule.substr(start + 1, end - start - 1));
    rule.remove_prefix(end);
  }
  return text += rule;
}

}  // namespace scfree::generator
