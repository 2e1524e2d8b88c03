#pragma once

#include <string>
#include <string_view>

namespace scfree::fuzz {

/// A sound HDF5 file, since the library crashes on damaged ones long before our code sees them.
/// Its one dataset counts 0, 1, 2 and so on. The recipe's first line is a type from 0 to 5, and
/// pairs of an extent and a chunk's extent. Each further line is an attribute: its name, and then
/// `=TEXT`, or a type and numbers. Throws `InputError` if the library cannot write that.
std::string write_hdf5(std::string_view recipe);

}  // namespace scfree::fuzz
