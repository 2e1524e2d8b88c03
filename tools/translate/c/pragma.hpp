// `#pragma scfree arrays(name[length], ...) split(name, ...) own_rows`
#pragma once

#include <string>
#include <vector>

#include "c/edits.hpp"
#include "c/syntax.hpp"

namespace scfree::translate::c {

struct Directive {
  std::vector<Token> tokens;  ///< After the `#`.
  Span span;
  int line = 0;

  bool starts_with(std::initializer_list<std::string_view> words) const;
};

/// Those that `#if` leaves in.
std::vector<Directive> directives_of(const Unit& unit);

/// An array of a pragma.
struct Listing {
  std::string pointer_text;
  std::string length_text;
  std::vector<std::string> row_texts{};  ///< The further dimensions.
  // Once they are parsed as part of the function.
  const Syntax* pointer = nullptr;
  const Syntax* length = nullptr;

  /// If the pointer is to rows, whose dimensions are left out: how that could mislead. Else empty.
  std::string doubt() const;
};

struct Mark {
  Origin origin;
  Span span;
  std::string function_name;
  std::vector<Listing> arrays{};
  std::vector<std::string> split{};
  bool own_rows = false;
  const Syntax* function = nullptr;
  Span declarations{};  ///< What `declare_listings` has added to it.

  const Syntax& body() const { return *function->children.back(); }
};

/// Reads the pragmas. Their expressions are C, with macros and the function's parameters, so the
/// result is the unit's text with each of them declared at the start of its function, on that line.
std::string declare_listings(const Unit& unit, const Tree& tree, std::vector<Mark>& marks);

/// Finds those declarations in the tree of that text.
void find_listings(const Unit& unit, const Tree& tree, std::vector<Mark>& marks);

}  // namespace scfree::translate::c
