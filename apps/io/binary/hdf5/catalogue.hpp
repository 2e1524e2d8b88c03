#pragma once

#include <string>
#include <vector>

#include "io/binary/hdf5/library.hpp"

namespace scfree::io::hdf5 {

struct Chosen {
  Object dataset;
  bool is_transposed = false;  ///< Its writer means the axes in the opposite order.
  std::vector<std::string> notes{};
};

/// The dataset at the path `wanted`, or if that is empty the only one. Throws `InputError`, which
/// lists the others, if there is no such, and for a part of something that is no plain array.
Chosen find_dataset(const Object& root, const std::string& wanted);

}  // namespace scfree::io::hdf5
