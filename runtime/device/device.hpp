#pragma once

#include <atomic>
#include <mutex>
#include <string>

#include "base/fault.hpp"
#include "base/settings.hpp"
#include "device/capabilities.hpp"
#include "device/compiler.hpp"
#include "device/live_memory.hpp"
#include "device/mapped_memory.hpp"
#include "device/verdicts.hpp"

namespace scfree::detail {

/// A started OpenCL device: its context and queues, and what its live tests found.
class Device {
 public:
  /// Throws `cl::Error`.
  Device(Capabilities capabilities, const Settings& settings);
  /// A *twin* of `original`: it has queues of its own in the same context, and so runs its
  /// programs.
  Device(const Device& original, const Settings& settings);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  const Capabilities& capabilities() const { return capabilities_; }
  const std::string& name() const { return capabilities_.name; }
  const cl::Context& context() const { return context_; }
  const cl::CommandQueue& queue() const { return queue_; }
  const cl::CommandQueue& copy_queue() const { return copy_queue_; }
  const Compiler& compiler() const { return compiler_; }
  const Verdicts& verdicts() const { return verdicts_; }
  /// A further in-order queue.
  cl::CommandQueue make_queue() const;

  /// `Path::fused` or `Path::discrete`.
  Path path() const { return path_; }
  /// On the fused path, which buffers hold arrays that cannot be shared with a running kernel.
  InPlace in_place() const { return in_place_; }
  /// Whether it addresses memory that is allocated through it.
  bool allocates_arrays() const {
    return path_ == Path::fused && (sharing_ != Sharing::none || in_place_ == InPlace::allocated);
  }
  /// How arrays can be shared with a running kernel.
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
  [[noreturn]] void fail(const std::string& cause) const;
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
  Verdicts verdicts_;
  Path path_;
  InPlace in_place_ = InPlace::none;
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
