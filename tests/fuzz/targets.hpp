// The parsers, as functions of arbitrary bytes.
#pragma once

#include <span>
#include <string_view>

namespace scfree::fuzz {

struct Target {
  std::string_view name;  ///< Also the folder of its inputs in seeds/.
  /// Returns whether the parser accepts `bytes`. Throws if it refuses them with anything but an
  /// `InputError`, or if its result breaks its contract.
  bool (*accepts)(std::string_view bytes);
};

std::span<const Target> targets();

}  // namespace scfree::fuzz
