#include "memory/mapped_mirror.hpp"

namespace scfree::detail {
namespace {

Segmentation wrapped_segments(const Device& device, HostRows host) {
  return {host, round_down(device.capabilities().largest_buffer_bytes, cache_line_bytes)};
}

}  // namespace

bool MappedMirror::can_wrap(const Device& device, HostRows host) {
  if (device.in_place() != InPlace::wrapped || host.store != nullptr) return false;
  if (host.bytes() == 0) return true;
  const Segmentation segments = wrapped_segments(device, host);
  return reinterpret_cast<std::uintptr_t>(host.values) % page_bytes == 0 &&
         (segments.count() == 1 || host.offset(segments.rows_of(1).begin) % page_bytes == 0);
}

MappedMirror::MappedMirror(const Device& device, HostRows host)
    : device_(&device), host_(host), segments_(wrapped_segments(device, host)) {
  for (std::size_t segment = 0; segment < segments_.count(); ++segment) {
    const HostRows part = host.part(segments_.rows_of(segment));
    buffers_.push_back(MappedBuffer::wrap(device.context(), part.values, part.bytes()));
  }
}

MappedMirror::MappedMirror(const Device& device, HostRows host, const MappedBuffer& memory)
    : device_(&device), host_(host), segments_(host, host.bytes()), buffers_{memory} {}

Range MappedMirror::bytes_of(Range rows) const {
  const Index first = reach(rows).begin;
  return {(rows.begin - first) * host_.row_bytes, (rows.end - first) * host_.row_bytes};
}

Placement MappedMirror::open(Range window, Access access) {
  // A line that the host has changed could leave its cache later, and undo the device's work.
  if (writes(access)) buffer_of(window).show_to_device(device_->queue(), bytes_of(window));
  return {{buffer_of(window).buffer()}, reach(window).begin};
}

void MappedMirror::plan_upload(Range rows, std::vector<Copy>& /*copies*/) {
  for (const Range gap : shown_.gaps(rows).ranges())
    buffer_of(gap).show_to_device(device_->queue(), bytes_of(gap));
  shown_.add(rows);
}

void MappedMirror::written(const RangeSet& rows) {
  for (const Range part : rows.ranges())
    buffer_of(part).show_to_host(device_->queue(), bytes_of(part));
  device_->queue().finish();
  shown_.add(rows);
}

}  // namespace scfree::detail
