#pragma once

#include <string>
#include <string_view>

#include <fmt/core.h>

#include "io/file/text_encoding.hpp"

namespace scfree::io {

/// Why the `name` of a `thing`, such as a marker, is refused if it does not decode.
inline std::string undecoded(std::string_view thing, std::string_view name) {
  return fmt::format("the name of the {} {} does not decode, so it could merge with another; {}",
                     thing, quote(name), encoding_advice);
}

}  // namespace scfree::io
