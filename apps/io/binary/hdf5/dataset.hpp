#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/binary/hdf5/library.hpp"

namespace scfree::io::hdf5 {

/// A dataset whose values are all in its own file, and which the library can decode.
struct Dataset : Object {
  /// Throws `InputError` for any other.
  explicit Dataset(Object object);

  Handle type;
  Handle properties;
  std::vector<std::int64_t> shape;  ///< As stored.
  std::vector<std::int64_t> chunk;  ///< Empty unless it is stored in chunks.
  std::vector<std::string> notes;

  /// Where the file has all the values one after another, if it does.
  std::optional<std::int64_t> contiguous_offset() const;

  /// Reads, as `memory_type` and in stored order, all that has one of `count` indices from `first`
  /// along `axis`.
  void read(hid_t memory_type, std::size_t axis, std::int64_t first, std::int64_t count,
            std::byte* bytes) const;
};

/// How numbers of some type are read.
struct NumberType {
  Handle in_memory;
  ElementType element;
};

/// Nothing for what is no number, which includes enumerations other than h5py's `bool`.
std::optional<NumberType> number_type(const Object& object, hid_t type);

}  // namespace scfree::io::hdf5
