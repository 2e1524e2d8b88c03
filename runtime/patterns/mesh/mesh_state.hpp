#pragma once

#include <map>
#include <optional>

#include "engine/device_selector.hpp"
#include "engine/stage.hpp"
#include "patterns/mesh/ghosts.hpp"
#include "patterns/mesh/mesh_values.hpp"

namespace scfree::detail {

/// What a loop needs on a device at once.
struct Demand {
  std::function<std::vector<ArrayUse>(std::size_t part)> uses;
  std::function<Index(const DeviceContext&)> workspace_bytes;
};

/// A rank's share of a mesh: its parts, who runs each, and the arrays on them.
class MeshState : public UserData {
 public:
  Index count(Location location) const {
    return location == Location::nodes ? nodes_ : edges_.value_or(0);
  }
  /// Whether its edges have been given or found, if only as none.
  bool connected() const { return edges_.has_value(); }
  virtual bool has_hubs() const { return false; }
  /// At least one.
  std::span<const Part> parts() const { return parts_; }
  std::span<const Neighbour> neighbours() const { return neighbours_; }
  const GhostLists& ghost_lists() const { return ghost_lists_; }
  bool is_on_devices() const;

  /// The caller's number of each row. Throws `InputError` for edges that have none.
  MeshValues& numbers(Location location);

  /// In the order of their making, which every rank shares.
  std::span<MeshValues* const> arrays() const { return arrays_; }
  void add_array(MeshValues& array) { arrays_.push_back(&array); }
  void remove_array(MeshValues& array) { std::erase(arrays_, &array); }

  /// Throws `Error` if the nodes were lost as they moved.
  virtual void check_intact() const {}

  /// What a recovery log must keep for a call that does `uses` to its arrays.
  virtual std::vector<DataUse> checkpointed(std::vector<DataUse> uses) = 0;

  /// Before a loop: mends what it has lost with devices, if the log has gone back. Collective.
  void follow_losses();

  /// Before a loop: gives the nodes to the devices that are ready, if that pays, and divides them
  /// so that each part fits its device.
  void partition(const DeviceSelector& selector, const Demand& demand);

  /// After it.
  void record(const LoadBalancer::TimedPass& timing);

  /// The slots' speeds in a loop over this mesh.
  WorkerSpeeds& speeds(const Kernel& kernel) { return speeds_[kernel.id.value()]; }

 protected:
  /// Some blocks or layers, for one part.
  struct Cut {
    DeviceContext* device;
    Range range;

    bool operator==(const Cut&) const = default;
  };

  MeshState(Context& context, Index nodes);

  /// Makes again whatever only devices had, apart from the arrays' values. Collective.
  virtual void rebuild() {}
  /// Acts on the shares, if it can do that between any two loops.
  virtual void divide(const Demand& /*demand*/) {}

  LoadBalancer& balancer() { return balancer_; }
  /// At least one cut, by the shares. `border` gives the place that has a share of the work before
  /// it.
  std::vector<Cut> cuts(const std::function<Index(double share)>& border) const;

  /// From now on the device's share comes in at least `count` parts, which take turns on it.
  void stream_through(DeviceContext& device, Index count);
  Index part_count(const DeviceContext& device) const;

  /// Cuts every array anew, with its rows if `keep`. Nothing changes if that throws.
  void replace_parts(std::vector<Part> parts, bool keep);
  /// For a change that leaves the arrays' pieces as they are.
  Part& edit_part(std::size_t number) { return parts_[number]; }
  /// Follows any change of the parts' ghosts.
  void set_neighbours(std::vector<Neighbour> neighbours);
  void set_edge_count(std::optional<Index> edges) { edges_ = edges; }
  /// Zeros, or for a mesh of one part the rows of `whole`.
  MeshValues& make_numbers(Location location, std::unique_ptr<ArrayData> whole = nullptr);

 private:
  void admit(DeviceContext& device);
  double moving_bytes() const;

  Index nodes_;
  std::optional<Index> edges_;
  std::vector<Part> parts_;
  std::vector<Neighbour> neighbours_;
  GhostLists ghost_lists_;
  std::vector<MeshValues*> arrays_;
  std::optional<MeshValues> node_numbers_;
  std::optional<MeshValues> edge_numbers_;
  LoadBalancer balancer_;
  std::map<const DeviceContext*, Index> part_counts_;
  std::map<std::uint64_t, WorkerSpeeds> speeds_;
  Index rollbacks_;  // Of the recovery log, that it has followed.
};

}  // namespace scfree::detail
