// One parse by libclang, and the few questions that its C interface makes awkward.
#pragma once

#include <clang-c/Index.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/refusal.hpp"

namespace scfree::translate::c {

/// Offsets in a file; `end` is left out.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;

  bool overlaps(const Span& other) const { return begin < other.end && other.begin < end; }
  bool holds(const Span& other) const { return begin <= other.begin && other.end <= end; }
  bool operator==(const Span&) const = default;
};

struct Token {
  std::string text;
  Span span;
  int line = 0;
};

class Unit {
 public:
  /// Parses `text` as the file `path`.
  Unit(std::string path, std::string text, const std::vector<std::string>& flags);

  const std::string& path() const { return path_; }
  const std::string& text() const { return text_; }
  std::string text(const Span& span) const {
    return text_.substr(span.begin, span.end - span.begin);
  }
  CXCursor root() const { return clang_getTranslationUnitCursor(unit_.get()); }

  /// Calls `visit` with the place and text of each error.
  void for_each_error(const std::function<void(CXSourceLocation, const std::string&)>& visit) const;
  /// Those of the main file, but for comments and what `#if` leaves out.
  std::vector<Token> tokens() const;
  /// The main file and the user's headers.
  std::vector<std::string> user_files() const;
  /// Every token of those.
  std::vector<Token> user_tokens() const;

 private:
  std::vector<Token> tokens_of(const std::string& path) const;

  std::string path_;
  std::string text_;
  std::unique_ptr<void, void (*)(CXIndex)> index_;
  std::unique_ptr<CXTranslationUnitImpl, void (*)(CXTranslationUnit)> unit_;
};

/// Takes the string over.
std::string text_of(CXString string);
std::string name_of(CXCursor cursor);
std::vector<CXCursor> children_of(CXCursor cursor);
Origin origin_of(CXSourceLocation location);
/// Of the macro's use, for what comes from one.
std::size_t offset_of(CXSourceLocation location);
bool is_in_system_header(CXCursor cursor);

}  // namespace scfree::translate::c
