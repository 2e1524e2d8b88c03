#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "c/unit.hpp"

namespace scfree::translate::c {

/// Changes to a text, by its original offsets. Those inside a replaced span are dropped.
class Edits {
 public:
  void replace(const Span& span, std::string text) { edits_.push_back({span, std::move(text)}); }
  void insert(std::size_t offset, std::string text) { replace({offset, offset}, std::move(text)); }

  std::string applied_to(std::string_view text) const { return applied_to(text, {0, text.size()}); }

  /// Only `part` of it.
  std::string applied_to(std::string_view text, const Span& part) const {
    std::vector<Edit> sorted = edits_;
    std::ranges::stable_sort(sorted, [](const Edit& a, const Edit& b) {
      return a.span.begin != b.span.begin ? a.span.begin < b.span.begin : a.span.end < b.span.end;
    });
    std::string result;
    std::size_t copied = part.begin;
    for (const Edit& edit : sorted) {
      if (edit.span.begin < copied || !part.holds(edit.span)) continue;
      result.append(text.substr(copied, edit.span.begin - copied)).append(edit.text);
      copied = edit.span.end;
    }
    return result.append(text.substr(copied, part.end - copied));
  }

 private:
  struct Edit {
    Span span;
    std::string text;
  };

  std::vector<Edit> edits_;
};

}  // namespace scfree::translate::c
