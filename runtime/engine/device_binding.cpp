#include "engine/device_binding.hpp"

#include <algorithm>
#include <set>

namespace scfree::detail {

bool travels_whole(const ArrayUse& use) {
  const HostRows& host = use.array->host();
  const bool small = host.store == nullptr && host.bytes() <= DeviceMemory::small_bytes;
  return use.mapping != Mapping::segments || (use.written.empty() && small);
}

DeviceBinding::DeviceBinding(DeviceContext& device, std::span<const ArrayUse> uses,
                             Index workspace_bytes)
    : device_(&device), workspace_bytes_(workspace_bytes) {
  DeviceMemory& memory = device.memory;
  std::set<ArrayData*> segmented;
  for (const ArrayUse& use : uses) {
    if (use.mapping == Mapping::segments) segmented.insert(use.array);
  }
  Index taken = 0;
  for (const ArrayUse& use : uses) {
    if (use.mapping == Mapping::segments) continue;
    taken +=
        (use.mapping == Mapping::whole ? use.array->whole_mirror(memory)
                                       : use.array->window_mirror(memory, use.window, use.room))
            .footprint();
    segmented.erase(use.array);
  }
  const Index sharing = std::ranges::count_if(
      segmented, [](const ArrayData* array) { return array->host().bytes() > 0; });
  const Index room = memory.room_beside(workspace_bytes, taken) / std::max<Index>(1, sharing);
  for (ArrayData* array : segmented) array->segmented_mirror(memory, room);

  for (const ArrayUse& use : uses) {
    Mirror* mirror = use.array->find_mirror(memory);
    const bool is_streamed = mirror->copies() && !use.read.empty() && !travels_whole(use);
    arrays_.push_back({&use, mirror, is_streamed});
    if (is_streamed) max_windows_ = std::min(max_windows_, room / mirror->footprint());
  }
}

DeviceBinding::~DeviceBinding() {
  if (may_be_copying_) device_->memory.settle();
  for (const BoundArray& bound : arrays_) bound.mirror->close();
}

Range DeviceBinding::rows_of(const ArrayUse& use, std::span<const Range> windows) {
  if (use.mapping == Mapping::segments) return windows.front();
  if (use.mapping == Mapping::whole) return use.array->all_rows();
  return use.written.empty() ? use.window : use.written;
}

void DeviceBinding::pin(std::span<const Range> windows) {
  for (const BoundArray& bound : arrays_) {
    const std::array own{rows_of(*bound.use, windows)};
    bound.mirror->pin(bound.is_streamed ? windows : own);
  }
}

/// All are pinned before any is allocated, so that none evicts another.
std::vector<Copy> DeviceBinding::open(std::span<const Range> windows) {
  may_be_copying_ = true;
  pin(windows);
  if (workspace_bytes_ > 0) workspace_ = {device_->memory.workspace(workspace_bytes_)()};
  for (BoundArray& bound : arrays_)
    bound.placement = bound.mirror->open(rows_of(*bound.use, windows), bound.use->access());
  std::vector<Copy> copies;
  for (const auto& [use, mirror, is_streamed, placement] : arrays_) {
    if (is_streamed) continue;
    mirror->plan_upload(
        use->mapping == Mapping::segments ? intersect(use->read, windows.front()) : use->read,
        copies);
    // What another device has yet to write back must be shown again.
    if (!mirror->copies() && use->array->is_stale()) mirror->invalidate(use->read);
  }
  return copies;
}

void DeviceBinding::set_arguments(CompiledKernel& kernel, std::span<const Parameter> parameters,
                                  std::span<const StageValue> values) const {
  using Kind = KernelArgument::Kind;
  cl_uint position = MailboxBank::argument_count;
  for (const auto& [kind, id, bytes] : kernel.arguments) {
    const auto bound =
        std::ranges::find(arrays_, id, [](const BoundArray& one) { return one.use->id; });
    if (kind == Kind::array) {
      bound->placement.pointer.pass_to(kernel.kernel, position);
    } else if (kind == Kind::first_row) {
      kernel.kernel.setArg(position,
                           cl_long{bound->placement.first_row * bound->use->first_row_scale});
    } else if (kind == Kind::workspace) {
      workspace_.pass_to(kernel.kernel, position);
    } else if (kind == Kind::parameter) {
      kernel.kernel.setArg(position, bytes, parameters[id].values);
    } else if (values[id].bytes.empty()) {
      values[id].pointer.pass_to(kernel.kernel, position);
    } else {
      kernel.kernel.setArg(position, bytes, values[id].bytes.data());
    }
    ++position;
  }
}

/// Rows in segments are marked launch by launch instead.
void DeviceBinding::commit() {
  for (const BoundArray& bound : arrays_) {
    const ArrayUse& use = *bound.use;
    if (use.written.empty() || use.mapping == Mapping::segments) continue;
    use.array->invalidate(use.written);
    bound.mirror->written(RangeSet(use.written));
  }
  may_be_copying_ = false;
}

}  // namespace scfree::detail
