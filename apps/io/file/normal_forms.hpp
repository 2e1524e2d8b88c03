// Unicode's normal forms of valid UTF-8.
#pragma once

#include <string>

namespace scfree::io {

/// NFC: the same for all spellings of one text, such as "é" as one character or as two.
std::string composed(std::string text);

/// NFKC with case folding: the same for texts that differ only in case or in width.
std::string folded(const std::string& text);

}  // namespace scfree::io
