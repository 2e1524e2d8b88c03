#include "engine/utility_kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "base/clock.hpp"
#include "cl_kernels.hpp"
#include "data/values.hpp"
#include "engine/device_binding.hpp"

namespace scfree::detail {

UtilityKernels::UtilityKernels(Context& context, DeviceContext& device, std::string_view source,
                               const std::string& definitions)
    : device_(&device),
      built_(&context.kernels.utilities[Hash(device.number, source, definitions).value()]) {
  if (built_->program() != nullptr) return;
  const double start = now();
  built_->program = translate_errors(device, [&] {
    return device.compiler().build({definitions + std::string(source)}, Sharing::none,
                                   "the code that moves a mesh's nodes");
  });
  context.profiler.add_compile_time(start);
}

void UtilityKernels::run(const std::string& name, const std::vector<ArrayUse>& arrays, Index items,
                         std::initializer_list<Value> values) {
  if (items == 0) return;
  translate_errors(*device_, [&] {
    DeviceBinding binding(*device_, arrays, 0);
    device_->memory.copy(Direction::to_device, binding.open());
    const double start = now();
    cl::Kernel& kernel =
        built_->kernels.try_emplace(name, built_->program, name.c_str()).first->second;
    cl_uint position = 0;
    for (const DeviceBinding::BoundArray& bound : binding.arrays())
      bound.placement.pointer.pass_to(kernel, position++);
    kernel.setArg(position++, cl_long{items});
    for (const Value& value : values) kernel.setArg(position++, value.bytes, value.address);
    const Capabilities& capabilities = device_->capabilities();
    const Index group =
        capabilities.is_cpu()
            ? 1
            : std::min<Index>(128,
                              static_cast<Index>(kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(
                                  capabilities.device)));
    device_->queue().enqueueNDRangeKernel(kernel, cl::NullRange, round_up(items, group), group);
    device_->queue().finish();
    binding.commit();
    ++device_->stats.launches;
    device_->stats.add_busy_time(start, now());
  });
}

void pick_rows(Context& context, DeviceContext* device, const ArrayUse& from, ArrayData& rows,
               Index count, ArrayData& to) {
  const Index row_bytes = to.host().row_bytes;
  const std::vector<ArrayUse> uses{from, {&rows, {0, count}}, {&to, {}, {0, count}}};
  if (device != nullptr && !device->miscompilation) {
    const auto words = static_cast<cl_uint>(row_bytes / sizeof(cl_uint));
    UtilityKernels(context, *device, cl_kernels::pick_rows)
        .run("pick_rows", uses, count * words, {words});
    return;
  }
  use_on_host(uses);
  context.cpu.parallel_for(count, 4096, [&](Range some) {
    copy_rows(from.array->host().values,
              std::span(host_values<int>(rows) + some.begin, some.size()), row_bytes,
              to.host().row(some.begin));
  });
}

void fetch_rows(Context& context, DeviceContext* device, const ArrayUse& from, ArrayData& rows,
                Index count, std::byte* to) {
  if (count == 0) return;
  const Index row_bytes = from.array->host().row_bytes;
  const Mirror* mirror = device != nullptr ? from.array->find_mirror(device->memory) : nullptr;
  if (mirror == nullptr || mirror->newer().within(from.read).empty()) {
    rows.fetch({0, count});
    copy_rows(from.array->host().values, std::span(host_values<int>(rows), count), row_bytes, to);
    return;
  }
  ArrayData picked(HostRows{to, {0, count}, row_bytes});
  pick_rows(context, device, from, rows, count, picked);
  picked.fetch(picked.all_rows());
}

}  // namespace scfree::detail
