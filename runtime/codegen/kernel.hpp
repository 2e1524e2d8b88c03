#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <scfree/fixed_case.hpp>

#include "base/hash.hpp"
#include "codegen/parameters.hpp"
#include "codegen/user_text.hpp"
#include "device/compiler.hpp"

namespace scfree::detail {

/// What the host passes for one of a kernel's parameters.
struct KernelArgument {
  enum class Kind {
    array,      ///< A pointer to the array that has the `id`,
    first_row,  ///< and the row that it points to.
    workspace,
    parameter,   ///< The plain value at the position `id`.
    stage_value  ///< The pattern's own value number `id`.
  };

  Kind kind;
  std::size_t id = 0;
  std::size_t bytes = sizeof(cl_long);
};

/// The source of a kernel named `scfree_loop` that serves mailboxes.
struct KernelPlan {
  std::uint64_t digest() const { return Hash(source.text, source.options).value(); }

  ProgramSource source;
  /// Those after `MailboxBank`'s. With a work budget of 0 it reads none.
  std::vector<KernelArgument> arguments;
  int group_size = 1;
  Index full_task = 1;  ///< The fewest elements that keep a whole group busy.
  int max_groups = std::numeric_limits<int>::max();  ///< That may run at once.
  bool takes_unreported_memory = false;  ///< More local memory than the driver promises.
  /// What shows that a driver compiles such kernels rightly.
  const FixedCase* fixed_case = nullptr;
};

/// A user's function with its arguments' shapes: what programs are built for.
struct Kernel {
  /// Throws `InputError` if it has no code, or an impossible `shape`.
  Kernel(const Source& function, DeviceType real_type, std::span<const Parameter> given,
         const BlockShape* shape, bool runs_on_cpu);

  /// Its name and place, for messages.
  std::string subject() const { return describe(*source); }
  bool has_device_code() const { return !source->text.empty(); }

  /// Why a device cannot run it, if it cannot.
  std::optional<std::string> unsupported_reason(const Capabilities& device,
                                                Index largest_buffer) const;

  const Source* source;
  DeviceType real;
  std::span<const Parameter> parameters;
  const BlockShape* block;  ///< Null unless it is a block function.
  bool has_cpu_code;
  /// Of everything that its code depends on; a pattern adds what its skeleton does. It is never an
  /// address: linkers fold equal functions, and a module may take the place of one that was closed.
  Hash id;
  /// Wraps the function in its pattern's skeleton. `group_size` suits the device, but is no order.
  /// The device's `group` has the limits to keep within, as far as that is possible.
  std::function<KernelPlan(const Capabilities& device, int group_size)> write;
};

/// Of a function's text, of what it may name, and of its `real`. Ranks agree on this.
Hash hash_function(const Source& source, DeviceType real);

}  // namespace scfree::detail
