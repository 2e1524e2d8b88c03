#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/device_selector.hpp"
#include "engine/load_balancer.hpp"
#include "patterns/mesh/ghosts.hpp"
#include "patterns/mesh/mesh_values.hpp"

namespace scfree::detail {

/// What a loop needs on a device at once.
struct Demand {
  std::function<std::vector<RowUse>(std::size_t part)> uses;
  std::function<Index(const DeviceContext&)> workspace_bytes;
};

/// A rank's share of a mesh: its parts, who runs each, and the arrays on them.
class MeshState : public Checkpointable {
 public:
  Machine& machine() const { return *machine_; }
  Index count(Location location) const { return location == Location::nodes ? nodes_ : edges_; }
  /// Whether its edges have been given or found, if only as none.
  bool connected() const { return connected_; }
  bool has_hubs() const { return has_hubs_; }
  /// At least one.
  std::span<const Part> parts() const { return parts_; }
  std::span<const Neighbour> neighbours() const { return neighbours_; }
  const GhostLists& routes() const { return routes_; }
  bool is_on_devices() const;

  /// The caller's number of each row. Throws `InputError` for edges that have none.
  MeshValues& numbers(Location location);
  void enlist(MeshValues& array) { arrays_.push_back(&array); }
  void discharge(MeshValues& array) { std::erase(arrays_, &array); }
  /// Throws `Error` if the nodes were lost as they moved.
  void check_intact() const;

  /// What a recovery log must keep for a call that does `uses` to its arrays.
  virtual std::vector<DataUse> kept_for(std::vector<DataUse> uses) = 0;
  /// Before a loop: mends what it has lost with devices, if the recovery log has gone back.
  /// Collective.
  void follow_losses();

  /// Before a loop: gives the nodes to the devices that are ready, if that pays, and divides them
  /// so that each part fits its device.
  void prepare(std::span<const ReadyDevice> recruits, bool must_use, const Demand& demand);
  /// After it: takes in how long it took each worker, as `worker_number` has them, and all.
  void record(const std::string& loop, std::span<const Shares::TimingSample> laps, double seconds);
  /// 0 for null, the CPU.
  std::size_t worker_number(const DeviceContext* accelerator) const;
  /// The slots' speeds in a loop over this mesh.
  KernelStats& speeds(const std::string& loop) { return speeds_[loop]; }

 protected:
  /// Some blocks or layers, for one part.
  struct Cut {
    DeviceContext* accelerator;
    Range range;
    bool operator==(const Cut&) const = default;
  };

  MeshState(Machine& machine, Index nodes);

  /// Makes again whatever only devices had, apart from the arrays' values. Collective.
  virtual void rebuild() {}

  /// Acts on the shares, if it can do that between any two loops.
  virtual void divide(const Demand& demand) = 0;

  /// At least one cut, by the shares. `border` gives the place that has a share of the work before
  /// it.
  std::vector<Cut> cuts(const std::function<Index(double share)>& border) const;
  /// From now on the device's share comes in at least `count` parts, which take turns on it.
  void stream_through(DeviceContext& accelerator, Index count);
  Index part_count(const DeviceContext& accelerator) const;
  /// Cuts every array anew, with its rows if `keep`. Nothing changes if that throws.
  void replace_parts(std::vector<Part> parts, bool keep);
  void plan_routes() { routes_ = GhostLists(*machine_, parts_, neighbours_); }

  // NOLINTBEGIN(misc-non-private-member-variables-in-classes): a derived class is its other half.
  Machine* machine_;
  Index nodes_;
  Index edges_ = 0;
  bool has_hubs_ = false;
  bool connected_ = false;
  bool intact_ = true;
  std::vector<Part> parts_;
  std::vector<Neighbour> neighbours_;
  Shares shares_;
  std::vector<MeshValues*> arrays_;  // In the order of their making, which every rank shares.
  std::optional<MeshValues> node_numbers_;
  std::optional<MeshValues> edge_numbers_;
  // NOLINTEND(misc-non-private-member-variables-in-classes)

 private:
  void admit(DeviceContext& accelerator);
  double bytes() const;

  GhostLists routes_;
  std::map<const DeviceContext*, Index> part_counts_;
  std::map<std::string, KernelStats> speeds_;
  Index rollbacks_;     // Of the recovery log, that it has followed.
  double seconds_ = 0;  // Spent in its loops.
};

}  // namespace scfree::detail
