#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/binary/array_layout.hpp"
#include "io/file/input_file.hpp"

namespace scfree::io {

/// Whatever reads from a file keeps it open.
using SharedFile = std::shared_ptr<const InputFile>;

/// Fills `bytes` from `offset`, or throws `InputError`. Many threads may call it at once.
using ReadBytes = std::function<void(std::int64_t offset, std::span<std::byte> bytes)>;

inline ReadBytes bytes_in(SharedFile file) {
  return std::bind_front(&InputFile::read, std::move(file));
}

/// A dense array of numbers in any format, to be read as a table or as a grid.
struct StoredArray {
  SharedFile file;  ///< For messages.
  ArrayLayout layout;
  ReadBytes read;  ///< The bytes that `layout` describes.
  std::vector<std::string> notes{};
  std::string_view gap = "NaN";  ///< What a message calls a value that reads as NaN.

  bool holds_f32() const {
    return layout.type.kind == ElementType::Kind::floating && layout.type.bytes == sizeof(float);
  }

  /// Reads consecutive elements; with no copy if they are stored as `T`.
  template <class T>
  void load(std::int64_t first, std::span<T> values) const {
    const std::int64_t offset = layout.offset + first * layout.type.bytes;
    if (layout.type == element_type_of<T>()) return read(offset, std::as_writable_bytes(values));
    const std::size_t size = values.size() * layout.type.bytes;
    const auto stored = std::make_unique_for_overwrite<std::byte[]>(size);
    read(offset, {stored.get(), size});
    convert_elements(layout.type, {stored.get(), size}, values);
  }
};

}  // namespace scfree::io
