#pragma once

#include <initializer_list>
#include <string>

#include "engine/context.hpp"
#include "engine/stage.hpp"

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

  /// Those of `source`, after `definitions`. They are built the first time.
  UtilityKernels(Context& context, DeviceContext& device, std::string_view source,
                 const std::string& definitions = {});

  /// Returns when the kernel has ended.
  void run(const std::string& name, const std::vector<ArrayUse>& arrays, Index items,
           std::initializer_list<Value> values = {});

 private:
  DeviceContext* device_;
  UtilityProgram* built_;
};

/// Row i of `to` becomes row `rows[i]` of `from`, for the first `count` of `rows`. That is done on
/// `device`, or if it is null on the CPU. `from.read` must cover those rows.
void pick_rows(Context& context, DeviceContext* device, const ArrayUse& from, ArrayData& rows,
               Index count, ArrayData& to);

/// The same into the host's memory at `to`, by way of a device only if that alone has some of
/// `from`.
void fetch_rows(Context& context, DeviceContext* device, const ArrayUse& from, ArrayData& rows,
                Index count, std::byte* to);

}  // namespace scfree::detail
