#include "io/file/normal_forms.hpp"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include <algorithm>

#include <fmt/core.h>

#include <scfree/error.hpp>

namespace scfree::io {
namespace {

std::string normalized(const std::string& text, const icu::Normalizer2* (*form)(UErrorCode&)) {
  UErrorCode status = U_ZERO_ERROR;
  std::string result;
  icu::StringByteSink sink(&result);
  if (const icu::Normalizer2* const normalizer = form(status)) {
    normalizer->normalizeUTF8(0, text, sink, nullptr, status);
  }
  if (U_FAILURE(status) != 0)
    throw Error(fmt::format("ICU cannot normalize text: {}", u_errorName(status)));
  return result;
}

}  // namespace

std::string composed(std::string text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return text;
  return normalized(text, icu::Normalizer2::getNFCInstance);
}

std::string folded(const std::string& text) {
  return normalized(text, icu::Normalizer2::getNFKCCasefoldInstance);
}

}  // namespace scfree::io
