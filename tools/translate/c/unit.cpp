#include "c/unit.hpp"

#include <algorithm>
#include <iterator>
#include <span>
#include <stdexcept>

namespace scfree::translate::c {

Unit::Unit(std::string path, std::string text, const std::vector<std::string>& flags)
    : path_(std::move(path)),
      text_(std::move(text)),
      index_(clang_createIndex(0, 0), clang_disposeIndex),
      unit_(nullptr, clang_disposeTranslationUnit) {
  std::vector<const char*> words{"-ferror-limit=0"};
  for (const std::string& flag : flags) words.push_back(flag.c_str());
  CXUnsavedFile file{path_.c_str(), text_.data(), text_.size()};
  unit_.reset(clang_parseTranslationUnit(index_.get(), path_.c_str(), words.data(),
                                         static_cast<int>(words.size()), &file, 1,
                                         CXTranslationUnit_DetailedPreprocessingRecord));
  if (!unit_) throw std::runtime_error(fmt::format("libclang cannot parse {}", path_));
}

void Unit::for_each_error(
    const std::function<void(CXSourceLocation, const std::string&)>& visit) const {
  for (unsigned i = 0; i < clang_getNumDiagnostics(unit_.get()); ++i) {
    const std::unique_ptr<void, void (*)(CXDiagnostic)> one(clang_getDiagnostic(unit_.get(), i),
                                                            clang_disposeDiagnostic);
    if (clang_getDiagnosticSeverity(one.get()) >= CXDiagnostic_Error)
      visit(clang_getDiagnosticLocation(one.get()),
            text_of(clang_getDiagnosticSpelling(one.get())));
  }
}

std::vector<Token> Unit::tokens_of(const std::string& path) const {
  CXTranslationUnit unit = unit_.get();
  CXFile file = clang_getFile(unit, path.c_str());
  std::size_t size = 0;
  clang_getFileContents(unit, file, &size);
  CXToken* found = nullptr;
  unsigned count = 0;
  clang_tokenize(
      unit,
      clang_getRange(clang_getLocationForOffset(unit, file, 0),
                     clang_getLocationForOffset(unit, file, static_cast<unsigned>(size))),
      &found, &count);
  std::vector<Token> tokens;
  for (const CXToken& token : std::span(found, count)) {
    if (clang_getTokenKind(token) == CXToken_Comment) continue;
    const CXSourceRange extent = clang_getTokenExtent(unit, token);
    tokens.push_back(
        {text_of(clang_getTokenSpelling(unit, token)),
         {offset_of(clang_getRangeStart(extent)), offset_of(clang_getRangeEnd(extent))},
         origin_of(clang_getRangeStart(extent)).line});
  }
  clang_disposeTokens(unit, found, count);
  return tokens;
}

std::vector<Token> Unit::tokens() const {
  std::vector<Token> tokens = tokens_of(path_);
  CXSourceRangeList* skipped =
      clang_getSkippedRanges(unit_.get(), clang_getFile(unit_.get(), path_.c_str()));
  for (const CXSourceRange& range : std::span(skipped->ranges, skipped->count)) {
    const Span span{offset_of(clang_getRangeStart(range)), offset_of(clang_getRangeEnd(range))};
    std::erase_if(tokens, [&](const Token& token) { return span.holds(token.span); });
  }
  clang_disposeSourceRangeList(skipped);
  return tokens;
}

std::vector<std::string> Unit::user_files() const {
  std::vector<CXFile> files;
  clang_getInclusions(
      unit_.get(),
      [](CXFile file, CXSourceLocation* /*stack*/, unsigned /*depth*/, CXClientData all) {
        static_cast<std::vector<CXFile>*>(all)->push_back(file);
      },
      &files);
  std::vector<std::string> paths;
  for (CXFile file : files) {
    if (clang_Location_isInSystemHeader(clang_getLocationForOffset(unit_.get(), file, 0)) == 0)
      paths.push_back(text_of(clang_getFileName(file)));
  }
  return paths;
}

std::vector<Token> Unit::user_tokens() const {
  std::vector<Token> tokens;
  for (const std::string& path : user_files())
    std::ranges::move(tokens_of(path), std::back_inserter(tokens));
  return tokens;
}

std::string text_of(CXString string) {
  const char* characters = clang_getCString(string);
  std::string text = characters != nullptr ? characters : "";
  clang_disposeString(string);
  return text;
}

std::string name_of(CXCursor cursor) { return text_of(clang_getCursorSpelling(cursor)); }

std::vector<CXCursor> children_of(CXCursor cursor) {
  std::vector<CXCursor> children;
  clang_visitChildren(
      cursor,
      [](CXCursor child, CXCursor /*parent*/, CXClientData all) {
        static_cast<std::vector<CXCursor>*>(all)->push_back(child);
        return CXChildVisit_Continue;
      },
      &children);
  return children;
}

Origin origin_of(CXSourceLocation location) {
  CXString file;
  unsigned line = 0;
  clang_getPresumedLocation(location, &file, &line, nullptr);
  return {text_of(file), static_cast<int>(line)};
}

std::size_t offset_of(CXSourceLocation location) {
  unsigned offset = 0;
  clang_getExpansionLocation(location, nullptr, nullptr, nullptr, &offset);
  return offset;
}

bool is_in_system_header(CXCursor cursor) {
  return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) != 0;
}

}  // namespace scfree::translate::c
