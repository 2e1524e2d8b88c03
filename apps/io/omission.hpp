#pragma once

#include <string>

namespace scfree::io {

/// Something in a file that changes the right answer, and that its solver has no means to use.
struct Omission {
  std::string name;  ///< The word by which `--ignore` accepts it, as in "bonds".
  std::string what;  ///< It goes on from "the file has", as in "3 bonds".
};

}  // namespace scfree::io
