#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include <scfree/range.hpp>

namespace scfree::detail {

/// The bytes that the system and this process's cgroups can still give, counting what only caches
/// files as free. `root` holds `proc` and `sys`.
Index free_memory(const std::filesystem::path& root = "/");

/// The memory that a rank's spread arrays may take together.
class HostBudget {
 public:
  /// Holds bytes of the budget for as long as it lives.
  using Reservation = std::shared_ptr<void>;

  /// Without a `cap`, half of this rank's share of what is free when it is first needed.
  HostBudget(std::optional<Index> cap, int ranks_on_node)
      : capacity_(cap), ranks_on_node_(ranks_on_node) {}

  /// Null if `bytes` more do not fit.
  Reservation try_take(Index bytes);

 private:
  std::optional<Index> capacity_;
  int ranks_on_node_;
  Index taken_ = 0;
};

}  // namespace scfree::detail
