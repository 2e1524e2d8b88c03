#pragma once

#include "engine/trial.hpp"
#include "patterns/stencil/stencil.hpp"

namespace scfree::detail {

/// One pass over a thin slab of a sweep's grids, with its true halos, extents and coordinates.
class GridSample final : public Sample {
 public:
  /// Of at most `steps` steps. Null if this rank lacks the halos for one, or if they are too large.
  static std::unique_ptr<Sample> take(const Stencil& stencil, Index steps, SampleSite site);

  GridSample(const Stencil& stencil, Range layers, Index steps);

  void load(Context& context, Loop& loop) const override;
  void read(const Argument& argument, std::byte* to) const override;

 private:
  const Stencil* stencil_;
  Range layers_;
  Index steps_;
};

}  // namespace scfree::detail
