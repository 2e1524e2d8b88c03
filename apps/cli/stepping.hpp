// What the drivers that step a grid through time share: its boundary, and a bar for the steps.
#pragma once

#include <functional>
#include <span>
#include <string>

#include <scfree/sweep_options.hpp>

#include "cli/command.hpp"
#include "cli/driver.hpp"

namespace scfree::cli {

struct BoundaryFlag {
  std::string name = "fixed";

  void declare(Flags& flags);
  Boundary value() const;
  /// Says so if the boundary leaves no cell of such a grid to change.
  void note_if_all_fixed(Console& console, std::span<const Index> extents) const;
};

/// Calls `advance` with counts that add up to `steps`, the same on every rank, and shows the
/// progress between the calls.
void take_steps(Driver& driver, Index steps, const std::function<void(Index count)>& advance);

}  // namespace scfree::cli
