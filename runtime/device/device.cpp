#include "device/device.hpp"

#include <utility>

#include "device/in_place_test.hpp"
#include "device/live_test.hpp"

namespace scfree::detail {
namespace {

Path path_for(const Capabilities& capabilities, const Settings& settings) {
  if (settings.path == Path::fused || settings.path == Path::discrete) return settings.path;
  return capabilities.unified_memory ? Path::fused : Path::discrete;
}

}  // namespace

Device::Device(Capabilities capabilities, const Settings& settings)
    : capabilities_(std::move(capabilities)),
      context_(capabilities_.device),
      queue_(context_, capabilities_.device),
      copy_queue_(context_, capabilities_.device),
      compiler_(capabilities_, context_, settings),
      verdicts_(capabilities_, settings),
      path_(path_for(capabilities_, settings)) {
  test_sharing(settings);
  if (path_ == Path::fused && capabilities_.unified_memory) in_place_ = run_in_place_test(*this);
}

Device::Device(const Device& original, const Settings& settings)
    : capabilities_(original.capabilities_),
      context_(original.context_),
      queue_(context_, capabilities_.device),
      copy_queue_(context_, capabilities_.device),
      compiler_(capabilities_, context_, settings),
      verdicts_(original.verdicts_),
      path_(original.path_),
      in_place_(original.in_place_),
      sharing_(original.sharing_),
      transport_(original.transport_),
      copy_overlap_(original.copy_overlap_) {
  capabilities_.group.items = settings.twin_group_items;
}

cl::CommandQueue Device::make_queue() const {
  return translate_errors(*this, [&] { return cl::CommandQueue(context_, capabilities_.device); });
}

void Device::fail(const cl::Error& error) const {
  // That is the fault of an option.
  if (error.err() == CL_INVALID_WORK_GROUP_SIZE) throw DeviceError(name() + ": " + describe(error));
  fail(describe(error));
}

void Device::fail(const std::string& cause) const {
  std::call_once(failing_, [&] { failure_ = cause; });
  has_failed_ = true;
  for (const cl::CommandQueue* queue : {&queue_, &copy_queue_}) clFinish((*queue)());
  throw DeviceFault(name() + ": " + cause);
}

void Device::test_sharing(const Settings& settings) {
  // A kernel that waited for tasks would keep the master from the only core.
  const bool shares_a_core = capabilities_.is_cpu() && settings.node.bound_to_one_core;
  const bool live_wanted = settings.transport == Transport::automatic && !shares_a_core;
  if (!live_wanted && path_ == Path::discrete) return;
  // On the CPU a copy needs a compute unit of its own.
  const bool test_copies = live_wanted && settings.allows(Feature::copy_overlap) &&
                           !(capabilities_.is_cpu() && capabilities_.compute_units < 2);
  for (const auto& [claimed, sharing] : {std::pair{capabilities_.svm, Sharing::svm},
                                         {capabilities_.host_buffers, Sharing::host_buffer}}) {
    if (!claimed) continue;
    const LiveTestResult result = run_live_test(*this, sharing, test_copies);
    if (!result.shares) continue;
    sharing_ = sharing;
    transport_ = live_wanted ? sharing : Sharing::none;
    copy_overlap_ = result.copy_overlap;
    return;
  }
}

cl_uint Device::poll_budget() const {
  // A poll takes a nanosecond or two from a core's cache, and microseconds across a bus.
  return capabilities_.is_cpu() ? 10'000'000 : 10'000;
}

const char* Device::transport_name() const {
  switch (transport_) {
    case Sharing::svm:
      return "svm";
    case Sharing::host_buffer:
      return "host-buffer";
    default:
      return "launch";
  }
}

}  // namespace scfree::detail
