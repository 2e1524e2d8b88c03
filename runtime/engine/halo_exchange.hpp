#pragma once

#include <span>
#include <vector>

#include "engine/context.hpp"
#include "memory/array_data.hpp"

namespace scfree::detail {

/// One rank's part in bringing every worker the rows that it reads and others own. They pass
/// through the host. Two ranks list the messages between them in the same order.
struct HaloPlan {
  /// All of `rows`, or if there is a `list` those that it names.
  struct Outgoing {
    HostRows rows;
    std::span<const int> list{};
  };
  /// The host's rows, and the array whose copies on devices they outdate.
  struct Incoming {
    HostRows rows;
    ArrayData* array = nullptr;
  };
  struct Download {
    DeviceContext* device;
    ArrayData* array;
    Range rows;
  };

  std::string_view name{};  ///< In the trace.
  // In the order in which they happen.
  std::vector<Download> write_backs{};  ///< Rows that have changed owner; all work waits for them.
  std::vector<Download> downloads{};
  std::vector<std::pair<int, Outgoing>> sends{};
  std::vector<std::pair<int, Incoming>> receives{};
  std::vector<std::pair<Outgoing, Incoming>> copies{};
};

/// Carries out a plan in the background.
class HaloExchange {
 public:
  /// Follows an agreement, and other ranks then count on this one's messages: they are sent, and
  /// theirs received, even if this is destroyed early.
  HaloExchange(Context& context, HaloPlan plan) : context_(&context), plan_(std::move(plan)) {}
  HaloExchange(const HaloExchange&) = delete;
  HaloExchange& operator=(const HaloExchange&) = delete;
  ~HaloExchange();

  /// Does what can be done without waiting. Returns whether the host has every halo.
  bool advance();
  void finish();

 private:
  enum class Phase { planned, downloading, exchanging, arrived };

  void start_downloads();
  void start_messages();
  void deliver();

  Context* context_;
  HaloPlan plan_;
  Phase phase_ = Phase::planned;
  std::vector<std::pair<DeviceContext*, StagingRing::Ticket>> downloads_;
  std::vector<std::vector<std::byte>> packed_;
  double started_ = 0;
};

}  // namespace scfree::detail
