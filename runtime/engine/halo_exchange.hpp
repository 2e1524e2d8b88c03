#pragma once

#include <span>
#include <vector>

#include "patterns/stencil/stencil.hpp"

namespace scfree::detail {

/// A device, and the layers that it computes in a pass.
struct DeviceLayers {
  DeviceContext* accelerator;
  Range layers;
};

/// Brings the halos of a pass to the host, in the background: first from the rank's devices, and
/// then from other ranks and from across periodic edges.
class Halos {
 public:
  /// For `steps` steps. Follows an agreement, and other ranks then count on this one's messages:
  /// they are sent, and theirs received, even if this is destroyed early.
  Halos(Machine& machine, const Stencil& stencil, int steps);
  Halos(const Halos&) = delete;
  Halos& operator=(const Halos&) = delete;
  ~Halos();

  /// Whether a worker of `layers` needs halos before or after them.
  bool needed_before(Range layers) const {
    return !wraps_ && stencil_->with_halos(layers, steps_).begin < layers.begin;
  }
  bool needed_after(Range layers) const {
    return !wraps_ && stencil_->with_halos(layers, steps_).end > layers.end;
  }
  Index depth() const { return depth_; }

  /// A device that holds the whole grid wraps round by itself, and there is nothing to do.
  void leave_to_device() { wraps_ = true; }
  bool left_to_device() const { return wraps_; }

  void start(std::span<const DeviceLayers> devices);
  /// Does what can be done without waiting.
  bool advance();
  bool arrived() const { return phase_ == Phase::arrived; }

 private:
  enum class Phase { downloading, exchanging, arrived };
  struct Download {
    DeviceMemory* memory;
    StagingRing::Ticket ticket;
  };

  void start_exchange();

  Machine* machine_;
  const Stencil* stencil_;
  int steps_;
  Index depth_;
  bool wraps_ = false;
  LayerExchange exchange_;
  std::vector<GridData*> stale_;
  std::vector<Download> downloads_;
  Phase phase_ = Phase::downloading;
  double started_ = 0;
};

}  // namespace scfree::detail
