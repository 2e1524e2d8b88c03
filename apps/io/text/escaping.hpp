// Users' text as a cell of delimited text.
#pragma once

#include <string>
#include <string_view>

namespace scfree::io {

/// Whether a spreadsheet would run `text` as a formula.
bool needs_apostrophe(std::string_view text);

/// Spells `text` so that no reader splits it, trims it or takes it for a comment. What a
/// spreadsheet would run as a formula gets an apostrophe in front; a number never does.
std::string to_cell(std::string_view text);

/// The inverse, of a cell whose enclosing quotes are already gone.
std::string from_cell(std::string_view cell);

}  // namespace scfree::io
