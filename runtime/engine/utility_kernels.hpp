#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/context.hpp"
#include "engine/device_binding.hpp"

namespace scfree::detail {

/// The runtime's own kernels on one device. Each is short and has an item for each piece of its
/// work, so it serves no mailbox. It takes its arrays, the number of items as a `long`, and then
/// its values.
class UtilityKernels {
 public:
  struct Value {
    template <class T>
    Value(const T& value) : address(&value), bytes(sizeof value) {}

    const void* address;
    std::size_t bytes;
  };

  /// Those of `source`, after `definitions`. They are built at the first call.
  static UtilityKernels& of(Machine& machine, DeviceContext& accelerator, std::string_view source,
                            const std::string& definitions = {});

  UtilityKernels(DeviceContext& accelerator, cl::Program program)
      : accelerator_(&accelerator), program_(std::move(program)) {}

  /// Returns when the kernel has ended.
  void run(const std::string& name, std::vector<RowUse> arrays, Index items,
           std::initializer_list<Value> values = {});

 private:
  DeviceContext* accelerator_;
  cl::Program program_;
  std::map<std::string, cl::Kernel> kernels_;
};

/// Row i of `to` becomes row `rows[i]` of `from`, for the first `count` of `rows`. That is done on
/// `accelerator`, or if it is null on the CPU. `from.read` must cover those rows.
void pick_rows(Machine& machine, DeviceContext* accelerator, const RowUse& from, ArrayData& rows,
               Index count, ArrayData& to);

/// The same into the host's memory at `to`, by way of a device only if that alone has some of
/// `from`.
void fetch_rows(Machine& machine, DeviceContext* accelerator, const RowUse& from, ArrayData& rows,
                Index count, std::byte* to);

/// The same within the host's memory.
void copy_rows(const std::byte* from, std::span<const int> rows, Index row_bytes, std::byte* to);

}  // namespace scfree::detail
