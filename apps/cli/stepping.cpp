#include "cli/stepping.hpp"

#include <algorithm>

namespace scfree::cli {

void BoundaryFlag::declare(Flags& flags) {
  flags.choice("--boundary", {"fixed", "clamp", "periodic"},
               "The outer layer keeps its values (the default), is repeated, or wraps round", name);
}

Boundary BoundaryFlag::value() const {
  if (name == "fixed") return Boundary::fixed;
  return name == "clamp" ? Boundary::clamp : Boundary::periodic;
}

void BoundaryFlag::note_if_all_fixed(Console& console, std::span<const Index> extents) const {
  if (value() == Boundary::fixed && std::ranges::min(extents) < 3)
    console.note("every cell is in the outer layer, so none changes under --boundary fixed");
}

void take_steps(Driver& driver, Index steps, const std::function<void(Index count)>& advance) {
  // A sweep blocks its steps in time and balances its workers as it goes, so long calls are faster.
  constexpr Index min_steps = 256;
  constexpr Index max_calls = 20;
  Index done = 0;
  for (Index calls = std::clamp<Index>(steps / min_steps, 1, max_calls); done < steps; --calls) {
    const Index count = (steps - done) / calls;
    driver.console().progress("stepping", done, steps);
    driver.solving([&] { advance(count); });
    done += count;
  }
}

}  // namespace scfree::cli
