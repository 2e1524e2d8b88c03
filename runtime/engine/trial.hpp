// Runs the same small work on the CPU and on a twin of a device, each in a context of its own.
#pragma once

#include <algorithm>
#include <map>

#include "engine/cross_check.hpp"
#include "engine/loop.hpp"

namespace scfree::detail {

/// Where to take a sample.
struct SampleSite {
  /// At most `count` of `all`.
  Range pick(Range all, Index count) const {
    count = std::min(count, all.size());
    const Index first = all.begin + (all.size() - count) * halves / 2;
    return {first, first + count};
  }

  int halves;  ///< From 0 for the start of the data to 2 for its end.
  Range idle;  ///< If workers share the loop's rows, those that may be read.
};

/// A piece of a real loop's domain, with a copy of its values. The function sees on it exactly what
/// it sees in the real loop, since anything else might crash it or be undefined.
class Sample {
 public:
  virtual ~Sample() = default;

  /// Makes data with `values` in `context`, and has `loop` own it and run on it.
  virtual void load(Context& context, Loop& loop) const = 0;
  /// Copies what the data of such a loop's argument now holds.
  virtual void read(const Argument& argument, std::byte* to) const = 0;

  /// By position, for each argument that is the domain's data.
  std::map<std::size_t, std::vector<std::byte>> values;
};

/// Tries `built`, a kernel for `loop`, on `sample`. Work that the CPU refuses shows nothing.
CrossCheck try_sample(const Context& context, const DeviceContext& device, CompiledKernel& built,
                      const Loop& loop, const Sample& sample);

struct CaseOutcome {
  std::optional<std::string> difference;
  Index elements = 0;  ///< That the device computed,
  double seconds = 0;  ///< and how long it was busy.
};

/// In groups of at most `group_items`. Throws `DeviceError` if the device cannot run it.
CaseOutcome try_fixed_case(const Context& context, const DeviceContext& device,
                           const FixedCase& fixed, int scale, int group_items);

}  // namespace scfree::detail
