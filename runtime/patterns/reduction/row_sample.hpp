#pragma once

#include "engine/trial.hpp"

namespace scfree::detail {

/// A run of a reduction's rows, which keep their numbers.
class RowSample final : public Sample {
 public:
  /// Some rows are idle.
  RowSample(ReductionLoop call, SampleSite site);

  void load(Context& context, Loop& loop) const override;
  void read(const Argument& argument, std::byte* to) const override;

 private:
  ReductionLoop call_;
  Range rows_;
};

}  // namespace scfree::detail
