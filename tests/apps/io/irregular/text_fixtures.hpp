#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <scfree/error.hpp>

#include "scratch.hpp"

namespace scfree::io::test {

using scfree::test::lacks_public_data;
using scfree::test::public_data;
using scfree::test::ScratchFolder;

using Path = std::filesystem::path;
using Reader = std::function<void(const Path&)>;

/// `text` with its first `old` changed to `fresh`.
inline std::string with(std::string text, std::string_view old, std::string_view fresh) {
  const std::size_t at = text.find(old);
  REQUIRE(at != std::string::npos);
  return text.replace(at, old.size(), fresh);
}

/// The message of the `InputError` that `read` throws for `path`, or "accepted".
inline std::string refusal(const Reader& read, const Path& path) {
  try {
    read(path);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

inline void check_says(const std::string& message, std::string_view part) {
  INFO("\"", message, "\" should contain \"", part, "\"");
  CHECK(message.find(part) != std::string::npos);
}

struct Refusal {
  std::string text;
  std::string_view message;  ///< A part of it; the file is called "f".
};

inline void check_refusals(const Reader& read, std::initializer_list<Refusal> refusals) {
  const ScratchFolder folder;
  for (const auto& [text, message] : refusals) {
    check_says(refusal(read, folder.write("f", text)), message);
  }
}

/// Checks that every prefix of `text` is read or refused with an `InputError`, and that none which
/// stops before the last `tail` is read.
inline void check_prefixes(const Reader& read, std::string_view text, std::string_view tail) {
  const ScratchFolder folder;
  const Path path = folder.write("f", text);
  CHECK(refusal(read, path) == "accepted");
  std::size_t shortest_read = text.size();
  for (std::size_t length = text.size(); length-- > 0;) {
    std::filesystem::resize_file(path, length);
    if (refusal(read, path) == "accepted") shortest_read = length;
  }
  CHECK(shortest_read >= text.rfind(tail));
}

/// `text`, which is ASCII, as other systems and editors save it.
inline std::vector<std::string> respellings(std::string_view text) {
  const auto changing = [&](char old, std::string_view fresh) {
    std::string changed;
    for (const char letter : text) changed += letter == old ? fresh : std::string_view(&letter, 1);
    return changed;
  };
  std::string utf16 = "\xff\xfe";
  for (const char letter : text) utf16 += {letter, '\0'};
  return {changing('\n', "\r\n"),
          changing('\n', "\r"),
          changing('\n', "\r\r\n"),
          changing('\n', "\n\n"),
          changing('\n', " \t\n"),
          changing('\n', "\n  "),
          "\xef\xbb\xbf" + std::string(text),
          "\n" + std::string(text) + "\n\n",
          std::string(text.substr(0, text.size() - 1)),
          utf16};
}

}  // namespace scfree::io::test
