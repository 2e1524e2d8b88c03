#include "memory/mapped_mirror.hpp"

namespace scfree::detail {

bool MappedMirror::can_wrap(const Device& device, HostRows host) {
  constexpr std::uintptr_t alignment = 4096;
  return device.capabilities().unified_memory && host.store == nullptr &&
         reinterpret_cast<std::uintptr_t>(host.values) % alignment == 0;
}

Range MappedMirror::reach(Range claim, Access access) const {
  const Range segment = segments_.rows_of(segments_.holding(claim.begin));
  return writes(access) ? intersect(claim, segment) : segment;
}

cl::Buffer MappedMirror::wrap(Range rows, cl_mem_flags flags) const {
  return {device_->context(), flags | CL_MEM_USE_HOST_PTR,
          static_cast<std::size_t>(rows.size() * host_.row_bytes), host_.row(rows.begin)};
}

Placement MappedMirror::open(Range window, Access access) {
  if (writes(access)) {
    close();
    output_ = wrap(window, CL_MEM_READ_WRITE);
    output_rows_ = window;
    return {{output_()}, window.begin};
  }
  const std::size_t segment = segments_.holding(window.begin);
  if (inputs_[segment]() == nullptr)
    inputs_[segment] = wrap(segments_.rows_of(segment), CL_MEM_READ_ONLY);
  return {{inputs_[segment]()}, segments_.rows_of(segment).begin};
}

void MappedMirror::written(const RangeSet& /*rows*/) {
  const cl::CommandQueue& queue = device_->queue();
  void* mapped = queue.enqueueMapBuffer(output_, CL_TRUE, CL_MAP_READ, 0,
                                        output_rows_.size() * host_.row_bytes);
  queue.enqueueUnmapMemObject(output_, mapped);
  queue.finish();
}

/// A driver may cache what it has wrapped, so changed rows are wrapped anew.
void MappedMirror::invalidate(Range rows) {
  for (std::size_t segment = 0; segment < inputs_.size(); ++segment) {
    if (!intersect(rows, segments_.rows_of(segment)).empty()) inputs_[segment] = cl::Buffer();
  }
}

}  // namespace scfree::detail
