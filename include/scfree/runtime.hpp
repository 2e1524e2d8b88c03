#pragma once

#include <memory>

#include <scfree/export.hpp>
#include <scfree/options.hpp>
#include <scfree/report.hpp>

namespace scfree {

namespace detail {
class Machine;
struct RuntimeAccess;
}  // namespace detail

/// The CPU threads and OpenCL devices that run loops. It runs one loop at a time, with the calling
/// thread as the master; a second loop from another thread, or from inside a function, is refused.
class SCFREE_API Runtime {
 public:
  /// Throws `InputError` for a bad option, and `DeviceError` if a device that was asked for is
  /// missing or does not start.
  explicit Runtime(const Options& options = {});

  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  /// What each worker has done so far.
  Report report() const;

 private:
  friend struct detail::RuntimeAccess;
  std::shared_ptr<detail::Machine> machine_;
};

}  // namespace scfree
