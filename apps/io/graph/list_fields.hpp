// The fields of one line in a list of edges or vertices.
#pragma once

#include <string_view>
#include <vector>

#include "io/text/line_scanner.hpp"

namespace scfree::io {

/// A separator that no line has.
constexpr char no_separator = '\n';

struct ListDialect {
  char separator = ' ';  ///< A blank stands for any run of blanks.
  bool has_comments = true;
};

/// Without padding or enclosing quotes; a doubled quote stays doubled.
using Fields = std::vector<std::string_view>;

constexpr bool is_punctuation(char letter) { return letter == ',' || letter == ';'; }

/// Whether `field` is a number with no comma.
bool is_plain_number(std::string_view field);
/// Whether it is a number of any spelling, or has the look of 10.0.0.1: no header has such a name.
bool is_numeral(std::string_view field);
bool is_comment(std::string_view line);
/// Spreadsheets write an empty row as its separators.
bool is_empty_row(std::string_view line);

/// Cuts `line` into `fields`, less any empty ones at its end. Since names may hold # and %, a
/// comment starts only after a number, or after two fields between blanks. A Python dictionary
/// after two such fields is one field. Returns false for a field that does not end with the quote
/// it opens.
bool split_fields(std::string_view line, ListDialect dialect, Fields& fields);

/// The separator that puts two numbers first; or else a tab, ";", "|" or ",", whichever comes first
/// in this order and is outside quotes; or else a blank.
char separator_of(std::string_view line);

}  // namespace scfree::io
