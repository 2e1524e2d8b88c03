#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/expression.hpp"

namespace scfree::translate {

/// Gives symbols their users' names where C++, OpenCL C and the function language allow that, and
/// never one that is already visible.
class Names {
 public:
  const std::string& declare(const Symbol* symbol);
  /// Exactly `name`, which must be reserved or else only for a person to read.
  void give(const Symbol* symbol, std::string name) { names_[symbol] = std::move(name); }
  /// Declares it if that has not been done.
  const std::string& of(const Symbol* symbol);

  /// What is declared between the two is no longer visible after.
  std::size_t open_scope() const { return visible_.size(); }
  void close_scope(std::size_t scope) { visible_.resize(scope); }

 private:
  std::map<const Symbol*, std::string> names_;
  std::vector<std::string> visible_;
};

/// `text` with only letters, digits and single underscores, and a letter first.
std::string identifier_from(std::string_view text);

/// Those that C leaves to the user.
bool is_cpp_keyword(std::string_view word);

/// As a string literal of C++.
std::string string_literal(std::string_view text);

}  // namespace scfree::translate
