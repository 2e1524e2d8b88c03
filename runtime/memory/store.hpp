// Rows that are not in memory.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include <scfree/detail/row_reader.hpp>
#include <scfree/range.hpp>

namespace scfree::detail {

/// The bytes of some rows, by their offset from the first. Any number of threads may use it at
/// once, on bytes of their own.
class Store {
 public:
  virtual ~Store() = default;

  virtual void read(Index offset, std::span<std::byte> bytes) const = 0;
  virtual void write(Index offset, std::span<const std::byte> bytes) = 0;
};

/// What `reader` gives from `first_row` on. It cannot be written.
std::unique_ptr<Store> make_reader_store(RowReader reader, Index first_row, Index row_bytes);

/// `bytes` zeros in a nameless temporary file. Throws `Error`, as its reads and writes do.
std::unique_ptr<Store> make_file_store(Index bytes);

}  // namespace scfree::detail
