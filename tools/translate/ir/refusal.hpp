#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace scfree::translate {

/// A line of the user's source.
struct Origin {
  std::string file;
  int line = 0;

  std::string text() const { return fmt::format("{}:{}", file, line); }
};

/// The source is not known to be safe to translate. `what()` is "FILE:LINE: reason".
class Refusal : public std::runtime_error {
 public:
  Refusal(const Origin& origin, const std::string& reason)
      : std::runtime_error(origin.text() + ": " + reason) {}
};

template <class... Values>
[[noreturn]] void refuse(const Origin& origin, fmt::format_string<Values...> reason,
                         Values&&... values) {
  throw Refusal(origin, fmt::format(reason, std::forward<Values>(values)...));
}

}  // namespace scfree::translate
