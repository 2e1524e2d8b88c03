#pragma once

#include <memory>
#include <span>
#include <vector>

#include "device/device.hpp"
#include "schedule/mailbox.hpp"

namespace scfree::detail {

/// The mailboxes of a device's work-groups, and the transport that carries them: live memory, or
/// copies before and after each launch.
class MailboxBank {
 public:
  /// The kernel arguments that `launch` sets; a slot kernel's own come after them.
  static constexpr cl_uint argument_count = 4;

  /// Launches go to `queue`.
  MailboxBank(const Device& device, cl::CommandQueue queue, int slots);
  MailboxBank(const MailboxBank&) = delete;
  MailboxBank& operator=(const MailboxBank&) = delete;
  /// A launch that failed halfway may still use the mailboxes.
  ~MailboxBank() { clFinish(queue_()); }

  std::span<Mailbox> mailboxes() { return mailboxes_; }

  /// Starts a group of `kernel` for each of the first `slots` mailboxes. The event completes when
  /// the mailboxes are the host's again.
  cl::Event launch(cl::Kernel& kernel, int slots, int group_size, Index work_budget);

 private:
  cl::CommandQueue queue_;
  cl_uint poll_budget_;
  std::unique_ptr<LiveMemory> live_inboxes_;
  std::unique_ptr<LiveMemory> live_outboxes_;
  // The `launch` transport's two copies.
  std::vector<Inbox> inboxes_;
  std::vector<Outbox> outboxes_;
  cl::Buffer device_inboxes_;
  cl::Buffer device_outboxes_;
  std::vector<Mailbox> mailboxes_;
};

}  // namespace scfree::detail
