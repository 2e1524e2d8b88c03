#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "device/capabilities.hpp"
#include "device/live_memory.hpp"
#include "device/program_cache.hpp"

namespace scfree::detail {

/// What a program is built from, beside its device.
struct ProgramSource {
  std::string text;
  std::string options{};
  bool has_locks = false;  ///< Between work-groups.
};

/// Builds programs for one device, through the disk cache. Any thread may use it, but on some
/// drivers a build waits for running kernels, so the master must not build during a launch.
class Compiler {
 public:
  Compiler(const Capabilities& capabilities, cl::Context context, const Settings& settings)
      : capabilities_(&capabilities), context_(std::move(context)), cache_(settings.cache_folder) {}

  /// Launches a new program's kernels for the first time, which is when some drivers finish
  /// compiling them.
  using FirstUse = std::function<void(const cl::Program&)>;

  /// Builds `source` after the device's definitions and cl_kernels/common/primitives.cl, for
  /// mailboxes shared in the given way. Throws `BuildError`, in which `subject` says what did not
  /// compile.
  cl::Program build(const ProgramSource& source, Sharing sharing, const std::string& subject,
                    const FirstUse& first_use = {}) const;

  /// Whether a program could not be written to the cache.
  bool cache_failed() const { return cache_failed_; }

 private:
  std::string prelude(Sharing sharing, bool scoped_atomics) const;
  std::string options(bool scoped_atomics) const;
  std::optional<cl::Program> load(const std::string& key, const std::string& build_options) const;
  cl::Program compile(const std::string& text, const std::string& build_options,
                      const std::string& subject) const;
  void store(const std::string& key, const cl::Program& program) const;

  const Capabilities* capabilities_;
  cl::Context context_;
  ProgramCache cache_;
  mutable std::atomic<bool> cache_failed_ = false;
};

}  // namespace scfree::detail
