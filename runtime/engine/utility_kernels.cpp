#include "engine/utility_kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "base/clock.hpp"
#include "cl_kernels.hpp"
#include "data/values.hpp"
#include "workers/cpu_pool.hpp"

namespace scfree::detail {

UtilityKernels& UtilityKernels::of(Machine& machine, DeviceContext& accelerator,
                                   std::string_view source, const std::string& definitions) {
  std::any& own = machine
                      .record(fmt::format("{} {} {}", fmt::ptr(&accelerator),
                                          fmt::ptr(source.data()), definitions))
                      .own;
  if (own.has_value()) return std::any_cast<UtilityKernels&>(own);
  const double start = now();
  const Device& device = accelerator.device;
  cl::Program program = translate_errors(device, [&] {
    return device.compiler().build(definitions + std::string(source), Sharing::none,
                                   "the code that moves a mesh's nodes");
  });
  machine.journal().compile_seconds += now() - start;
  machine.trace().add_step("compile", start, 0);
  return own.emplace<UtilityKernels>(accelerator, std::move(program));
}

void UtilityKernels::run(const std::string& name, std::vector<RowUse> arrays, Index items,
                         std::initializer_list<Value> values) {
  if (items == 0) return;
  const Device& device = accelerator_->device;
  Lease lease(*accelerator_, std::move(arrays));
  const double start = now();
  translate_errors(device, [&] {
    cl::Kernel& kernel = kernels_.try_emplace(name, program_, name.c_str()).first->second;
    cl_uint position = 0;
    for (; position < lease.size(); ++position) lease.pointer(position).pass_to(kernel, position);
    kernel.setArg(position++, cl_long{items});
    for (const Value& value : values) kernel.setArg(position++, value.bytes, value.address);
    const Capabilities& capabilities = device.capabilities();
    const Index group = capabilities.is_cpu() ? 1 : std::min(128, capabilities.largest_group);
    device.queue().enqueueNDRangeKernel(kernel, cl::NullRange, round_up(items, group), group);
    device.queue().finish();
  });
  lease.commit();
  ++accelerator_->stats.launches;
  accelerator_->stats.add_busy_time(start, now());
}

void copy_rows(const std::byte* from, std::span<const int> rows, Index row_bytes, std::byte* to) {
  // Rows are short, and whole words, for which a call to memcpy costs more than the copy.
  constexpr Index word = 4;
  for (const int row : rows) {
    const std::byte* values = from + row * row_bytes;
    Index done = 0;
    for (; done + 2 * word <= row_bytes; done += 2 * word)
      std::memcpy(to + done, values + done, 2 * word);
    if (done < row_bytes) std::memcpy(to + done, values + done, word);
    to += row_bytes;
  }
}

void pick_rows(Machine& machine, DeviceContext* accelerator, const RowUse& from, ArrayData& rows,
               Index count, ArrayData& to) {
  const Index row_bytes = to.host().row_bytes;
  const std::vector<RowUse> uses{from, {&rows, {0, count}}, {&to, {}, {0, count}}};
  if (accelerator != nullptr) {
    const auto words = static_cast<cl_uint>(row_bytes / sizeof(cl_uint));
    UtilityKernels::of(machine, *accelerator, cl_kernels::pick_rows)
        .run("pick_rows", uses, count * words, {words});
    return;
  }
  use_on_host(uses);
  Team(machine).run(count, 4096, [&](Range some) {
    copy_rows(from.array->host().values,
              std::span(host_values<int>(rows) + some.begin, some.size()), row_bytes,
              to.host().row(some.begin));
  });
}

void fetch_rows(Machine& machine, DeviceContext* accelerator, const RowUse& from, ArrayData& rows,
                Index count, std::byte* to) {
  if (count == 0) return;
  const Index row_bytes = from.array->host().row_bytes;
  const Mirror* mirror =
      accelerator != nullptr ? from.array->find_mirror(accelerator->memory) : nullptr;
  if (mirror == nullptr || mirror->newer().within(from.read).empty()) {
    rows.fetch({0, count});
    copy_rows(from.array->host().values, std::span(host_values<int>(rows), count), row_bytes, to);
    return;
  }
  ArrayData picked(HostRows{to, {0, count}, row_bytes});
  pick_rows(machine, accelerator, from, rows, count, picked);
  picked.fetch(picked.all_rows());
}

}  // namespace scfree::detail
