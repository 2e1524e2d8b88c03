#pragma once

#include <future>
#include <memory>
#include <vector>

#include "engine/compiled_kernel.hpp"
#include "engine/group_tuner.hpp"
#include "workers/device_context.hpp"

namespace scfree::detail {

/// Builds one kernel for one device, in the background: again smaller until it fits, and then for
/// as long as smaller groups prove faster. The limits that it ends with are kept as a verdict.
class KernelFitter {
 public:
  KernelFitter(const DeviceContext& device, const Settings& settings)
      : device_(&device), settings_(&settings) {}

  bool has_begun() const { return best_ != nullptr || building_.valid(); }
  /// Throws `DeviceError` if the device cannot run `kernel`.
  void begin(const Kernel& kernel);
  /// In place of that.
  void adopt(CompiledKernel& built) {
    best_ = &built;
    is_tuned_ = true;
  }

  /// What the next loop is to run. Unless it `waits`, that is null until a build fits. Throws
  /// `DeviceError` if none can.
  CompiledKernel* choose(const Kernel& kernel, bool waits);
  /// What the device did in that loop.
  void record(Index elements, double seconds);

 private:
  KernelPlan write(const Kernel& kernel, const Capabilities& limits) const;
  void build(const Kernel& kernel, GroupLimits group);
  void build(const Kernel& kernel, Capabilities limits, KernelPlan plan);
  CompiledKernel* try_finish(const Kernel& kernel, bool waits);
  void tune(const Kernel& kernel);
  void keep_verdict() const;

  const DeviceContext* device_;
  const Settings* settings_;
  std::string question_;
  std::future<std::unique_ptr<CompiledKernel>> building_;
  std::uint64_t building_digest_ = 0;

  std::vector<std::unique_ptr<CompiledKernel>> built_;  // Speeds are kept by their addresses.
  CompiledKernel* best_ = nullptr;
  CompiledKernel* rival_ = nullptr;
  GroupTuner tuner_;
  bool has_shrunk_ = false;
  bool is_tuned_ = false;
};

}  // namespace scfree::detail
