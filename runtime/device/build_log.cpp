#include "device/build_log.hpp"

#include <fmt/core.h>

#include <charconv>
#include <sstream>

namespace scfree::detail {
namespace {

constexpr std::string_view unnamed = "<kernel>";

/// Takes the number off the front of `text`.
int take_number(std::string_view& text) {
  int number = 0;
  text.remove_prefix(std::from_chars(text.begin(), text.end(), number).ptr - text.begin());
  return number;
}

std::string place_of(int wanted, std::string_view source) {
  constexpr std::string_view directive = "#line ";
  std::string file(unnamed);
  int number = 1;
  std::istringstream lines{std::string(source)};
  for (std::string line; --wanted > 0 && std::getline(lines, line);) {
    ++number;
    if (!line.starts_with(directive) || !line.ends_with('"')) continue;
    std::string_view rest = std::string_view(line).substr(directive.size());
    number = take_number(rest);
    file = rest.substr(rest.find('"') + 1);
    if (!file.empty()) file.pop_back();
  }
  return fmt::format("{}:{}", file, number);
}

}  // namespace

std::string follow_line_directives(std::string_view log, std::string_view source) {
  const std::string marker = fmt::format("{}:", unnamed);
  std::string named;
  for (std::size_t at = 0; (at = log.find(marker)) != std::string_view::npos;) {
    named += log.substr(0, at);
    log.remove_prefix(at + marker.size());
    named += place_of(take_number(log), source);
  }
  return named.append(log);
}

}  // namespace scfree::detail
