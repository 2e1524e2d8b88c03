// Writes planned loops as C++ on the library's public API.
#pragma once

#include <set>
#include <string>

#include "analysis/plan.hpp"

namespace scfree::translate {

class Emitter {
 public:
  /// How the host runs a loop: C++ for a function, and for its arguments. The result of the call is
  /// false if the loop has failed.
  struct Call {
    std::string function;
    std::vector<std::string> arguments;
    std::string prototype;  ///< A declaration of the function that needs only `Memory`.
  };

  /// `support` names the header, and the namespace in `scfree`, that has `run`.
  explicit Emitter(std::string support) : support_(std::move(support)) {}

  /// Adds the element function and its caller, with names made from `name`.
  Call add(const Plan& plan, std::string_view name);

  /// What must come before the calls.
  std::string text() const;

 private:
  std::string unique_name(std::string_view name);

  std::string support_;
  std::set<std::string> names_;
  std::set<std::string> operations_;
  std::string loops_;
};

/// Makes the compiler's messages name `origin` for the line after it.
std::string line_mark(const Origin& origin);

}  // namespace scfree::translate
