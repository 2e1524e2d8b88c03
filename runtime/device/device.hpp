#pragma once

#include <atomic>
#include <mutex>
#include <string>

#include "base/fault.hpp"
#include "base/settings.hpp"
#include "device/compiler.hpp"
#include "device/discovery.hpp"
#include "device/live_memory.hpp"

namespace scfree::detail {

/// A started OpenCL device: its context and queues, and what its live tests found.
class Device {
 public:
  /// Throws `cl::Error`.
  Device(Capabilities capabilities, const Settings& settings);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  const Capabilities& capabilities() const { return capabilities_; }
  const std::string& name() const { return capabilities_.name; }
  const cl::Context& context() const { return context_; }
  const cl::CommandQueue& queue() const { return queue_; }
  const cl::CommandQueue& copy_queue() const { return copy_queue_; }
  const Compiler& compiler() const { return compiler_; }
  /// A further in-order queue.
  cl::CommandQueue make_queue() const;

  /// `Path::fused` or `Path::discrete`.
  Path path() const { return path_; }
  /// How arrays can be shared.
  Sharing sharing() const { return sharing_; }
  /// How mailboxes are shared; `Sharing::none` is the `launch` transport.
  Sharing transport() const { return transport_; }
  /// Whether copies run beside a resident kernel.
  bool copy_overlap() const { return copy_overlap_; }

  /// How often a slot polls an empty inbox before it retires: some tens of milliseconds in all.
  cl_uint poll_budget() const;

  const char* path_name() const { return path_ == Path::fused ? "fused" : "discrete"; }
  const char* transport_name() const;

  /// Marks it as failed, waits until its queues touch no memory, and throws `DeviceFault`.
  [[noreturn]] void fail(const cl::Error& error) const;
  bool has_failed() const { return has_failed_; }
  /// The first thing that went wrong, once it has failed.
  const std::string& failure() const { return failure_; }

 private:
  void test_sharing(const Settings& settings);

  mutable std::once_flag failing_;
  mutable std::string failure_;
  mutable std::atomic<bool> has_failed_ = false;
  Capabilities capabilities_;
  cl::Context context_;
  cl::CommandQueue queue_;
  cl::CommandQueue copy_queue_;
  Compiler compiler_;
  Path path_;
  Sharing sharing_ = Sharing::none;
  Sharing transport_ = Sharing::none;
  bool copy_overlap_ = false;
};

/// Calls `action`. An OpenCL error in it is a fault of `device`.
template <class Action>
decltype(auto) translate_errors(const Device& device, const Action& action) {
  try {
    return action();
  } catch (const cl::Error& error) {
    device.fail(error);
  }
}

}  // namespace scfree::detail
