#include "device/mailbox_bank.hpp"

#include <utility>

namespace scfree::detail {
namespace {

template <class Box>
Box* construct_boxes(const LiveMemory& memory, int count) {
  auto* boxes = reinterpret_cast<Box*>(memory.host());
  std::uninitialized_value_construct_n(boxes, count);
  return boxes;
}

}  // namespace

MailboxBank::MailboxBank(const Device& device, cl::CommandQueue queue, int slots)
    : queue_(std::move(queue)), poll_budget_(device.poll_budget()) {
  const std::size_t inbox_bytes = slots * sizeof(Inbox);
  const std::size_t outbox_bytes = slots * sizeof(Outbox);
  Inbox* inboxes = nullptr;
  Outbox* outboxes = nullptr;
  if (device.transport() == Sharing::none) {
    inboxes_ = std::vector<Inbox>(slots);
    outboxes_ = std::vector<Outbox>(slots);
    inboxes = inboxes_.data();
    outboxes = outboxes_.data();
    device_inboxes_ = cl::Buffer(device.context(), CL_MEM_READ_ONLY, inbox_bytes);
    device_outboxes_ = cl::Buffer(device.context(), CL_MEM_READ_WRITE, outbox_bytes);
  } else {
    live_inboxes_ = std::make_unique<LiveMemory>(queue_, device.transport(), inbox_bytes, true);
    live_outboxes_ = std::make_unique<LiveMemory>(queue_, device.transport(), outbox_bytes, true);
    inboxes = construct_boxes<Inbox>(*live_inboxes_, slots);
    outboxes = construct_boxes<Outbox>(*live_outboxes_, slots);
  }
  for (int slot = 0; slot < slots; ++slot) mailboxes_.emplace_back(inboxes[slot], outboxes[slot]);
}

cl::Event MailboxBank::launch(cl::Kernel& kernel, int slots, int group_size, Index work_budget) {
  const bool live = live_inboxes_ != nullptr;
  (live ? live_inboxes_->device() : DevicePointer{device_inboxes_()}).pass_to(kernel, 0);
  (live ? live_outboxes_->device() : DevicePointer{device_outboxes_()}).pass_to(kernel, 1);
  kernel.setArg(2, cl_long{work_budget});
  kernel.setArg(3, poll_budget_);

  cl::Event end;
  if (!live)
    queue_.enqueueWriteBuffer(device_inboxes_, CL_FALSE, 0, slots * sizeof(Inbox), inboxes_.data());
  queue_.enqueueNDRangeKernel(kernel, cl::NullRange, std::size_t(slots) * group_size, group_size,
                              nullptr, &end);
  if (!live) {
    queue_.enqueueReadBuffer(device_outboxes_, CL_FALSE, 0, slots * sizeof(Outbox),
                             outboxes_.data(), nullptr, &end);
  }
  queue_.flush();
  return end;
}

}  // namespace scfree::detail
