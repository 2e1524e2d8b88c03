#pragma once

#include <string>

#include "matlab/syntax.hpp"

namespace scfree::translate::matlab {

/// C++ for the file's functions as they are written, statement by statement, on the host's own
/// operators. `serial_0` is the first. It is for the input that the loops' shapes do not cover.
std::string serial_functions(const File& file);

}  // namespace scfree::translate::matlab
