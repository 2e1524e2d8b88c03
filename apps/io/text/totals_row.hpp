// A last row that may sum up the others.
#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "io/file/unicode.hpp"

namespace scfree::io {

inline bool is_totals_label(std::string_view cell) {
  constexpr std::array<std::string_view, 7> labels{"total",   "totals", "grand total", "sum",
                                                   "average", "mean",   "all"};
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return std::ranges::any_of(labels, [&](std::string_view label) {
    return std::ranges::equal(cell, label, {},
                              [](unsigned char letter) { return std::tolower(letter); });
  });
}

inline std::string totals_doubt(std::string_view label) {
  return fmt::format(
      "the last row is labelled {}, so it may sum up the others; pass --footer 1 to skip it, or "
      "--footer 0 to keep it",
      quote(label));
}

}  // namespace scfree::io
