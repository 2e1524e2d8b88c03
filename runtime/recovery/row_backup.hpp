#pragma once

#include <map>
#include <memory>

#include "codegen/kernel.hpp"
#include "recovery/saved_rows.hpp"

namespace scfree::detail {

/// The old values of the rows that a job updates in place, for a loop that no recovery log can
/// repeat.
class RowBackup {
 public:
  RowBackup(const Machine& machine, const Job& job);

  /// Gives them to another attempt at the same loop.
  void restore(const Job& job) const;

 private:
  // By the array's place in the job. Rows that do not fit memory are copied to a file.
  std::map<std::size_t, SavedRows> in_memory_;
  std::map<std::size_t, std::unique_ptr<Store>> in_files_;
};

}  // namespace scfree::detail
