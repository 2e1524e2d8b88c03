#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "codegen/parameters.hpp"
#include "codegen/user_text.hpp"
#include "memory/array_data.hpp"
#include "recovery/recovery_log.hpp"
#include "workers/device_context.hpp"

namespace scfree::detail {

/// The source of a kernel named `scfree_loop` that serves mailboxes. Its arguments are those of
/// `MailboxBank`, then a pointer and a first row for each array, then the pattern's own.
struct KernelPlan {
  std::string source;
  /// The sizes of the arguments after the mailboxes'. With a work budget of 0 it reads none.
  std::vector<std::size_t> argument_bytes;
  int group_size = 1;
  Index full_task = 1;  ///< The fewest elements that keep a whole group busy.
  std::string options;  ///< For the compiler.
  /// If those ask for more than the driver promises, others to use where they fail.
  std::optional<std::string> lesser_options;
};

/// A user's function with its arguments' shapes: what kernels are built for.
class Routine {
 public:
  virtual ~Routine() = default;

  /// Equal for routines that share their kernels and run at the same speed.
  virtual const std::string& key() const = 0;
  /// The user's function, and its arguments.
  virtual const Source& source() const = 0;
  virtual std::span<const Parameter> parameters() const = 0;
  /// Its name, and that with its place for messages.
  std::string_view name() const { return source().name; }
  std::string subject() const { return describe(source()); }

  /// If it changes values in place, and so cannot simply be run again: what must be recording
  /// before any device takes part.
  virtual const RecoveryLog* recovery() const { return nullptr; }
  virtual bool has_cpu_code() const = 0;
  virtual bool has_device_code() const = 0;
  /// Why the device cannot run it, if it cannot.
  virtual std::optional<std::string> unsupported_reason(const DeviceContext& accelerator) const = 0;
  /// Why it cannot give the same bits on every worker, if it cannot.
  virtual std::optional<std::string> irreproducibility() const = 0;
  /// `group_size` suits the device; the routine may choose another.
  virtual KernelPlan plan(const Capabilities& capabilities, int group_size) const = 0;
};

/// One pass over the rows of some arrays, as a pattern describes it to `run_pass`.
class Job : public Routine {
 public:
  /// The loop's elements, and those of them that this rank runs.
  virtual Index count() const = 0;
  virtual Range part() const = 0;
  /// Every task must begin on a multiple of this power of two.
  virtual Index grain() const = 0;
  virtual std::span<const ArrayUse> arrays() const = 0;

  /// The fewest elements that a CPU slot runs efficiently.
  virtual Index full_cpu_task() const = 0;
  /// Called from every CPU slot at once, each with its own number.
  virtual void run_on_cpu(int slot, Range task) = 0;

  /// What `begin_on` asks of `DeviceMemory::workspace`.
  virtual Index workspace_bytes(const DeviceContext& accelerator) const = 0;
  /// Before a device's first launch: sets the pattern's arguments, from `position` on.
  virtual void begin_on(DeviceContext& accelerator, cl::Kernel& kernel, cl_uint position) = 0;
  /// After its last: collects what the pattern keeps there.
  virtual void end_on(DeviceContext& accelerator) = 0;
};

}  // namespace scfree::detail
