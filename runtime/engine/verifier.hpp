#pragma once

#include <functional>

#include "engine/trial.hpp"

namespace scfree::detail {

/// Trusts no driver. Each verdict is kept, so that later runs pay nothing. Where a driver has
/// miscompiled something, these give the device up and throw `DeviceError`.
class Verifier {
 public:
  Verifier(Context& context, DeviceContext& device) : context_(&context), device_(&device) {}

  /// Before each use of `built`, which is for `kernel`. Its fixed case must pass, and if its
  /// arithmetic is exact, `compare` must find no difference. While that shows nothing it is tried
  /// ever less often, and only where it costs little beside the kernel's loops.
  void verify(const Kernel& kernel, CompiledKernel& built,
              const std::function<CrossCheck()>& compare) const;
  /// In groups of at most `group_items`.
  void verify(const FixedCase& fixed, int group_items) const;

  /// Runs `fixed` whatever is known of it, and keeps the verdict.
  CaseOutcome judge(const FixedCase& fixed, int scale, int group_items) const;
  /// Calls `verification`, and says whether the device is still trusted. If not it makes a note, or
  /// throws if the device `is_needed`.
  bool passes(const std::function<void()>& verification, bool is_needed) const;
  /// Throws if the device has been given up.
  void check_trusted() const;

 private:
  std::string question_of(const FixedCase& fixed, int group_items) const;
  void act_on(std::string_view subject, const std::string& verdict) const;

  Context* context_;
  DeviceContext* device_;
};

}  // namespace scfree::detail
