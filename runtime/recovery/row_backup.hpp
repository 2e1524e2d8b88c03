#pragma once

#include <map>
#include <span>

#include "recovery/saved_rows.hpp"

namespace scfree::detail {

/// The old values of the rows that a loop updates in place, if no log can run that loop again.
class RowBackup {
 public:
  RowBackup(std::span<ArrayData* const> arrays, Range rows, int threads);

  /// Gives them to another attempt at the same loop.
  void restore(std::span<ArrayData* const> arrays) const;

 private:
  // By the array's place. Rows that do not fit memory are copied to a file.
  std::map<std::size_t, SavedRows> in_memory_;
  std::map<std::size_t, std::unique_ptr<Store>> in_files_;
};

}  // namespace scfree::detail
