// The threads and ranks that share a tree.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include <scfree/batch.hpp>
#include <scfree/cluster.hpp>

#include "solvers/coulomb/basis.hpp"
#include "solvers/coulomb/box.hpp"

namespace scfree::coulomb {

/// Values that belong to a box, on their way to a rank.
struct Parcel {
  int rank = 0;
  Box box;
  Values values;
};

class ProcessMap {
 public:
  explicit ProcessMap(Runtime& runtime) : cluster_(runtime.cluster()), batcher_(runtime) {}

  Batcher& batcher() { return batcher_; }
  int ranks() const { return cluster_.size(); }

  /// The process map. It scatters families of siblings, since the work gathers round a few points.
  int owner(const Box& box) const { return static_cast<int>(BoxHash{}(box.parent()) % ranks_); }
  bool owns(const Box& box) const { return owner(box) == rank_; }

  /// Calls `step` for each index below `count` as a task, and waits for every task.
  void for_each(Index count, const std::function<void(Index)>& step);
  /// The same for each of `boxes` that this rank owns.
  void for_owned(const std::vector<Box>& boxes, const std::function<void(const Box&)>& step);
  /// What `find` returns for the boxes on all ranks, sorted and without repeats. Collective.
  std::vector<Box> find_from(const std::vector<Box>& boxes,
                             const std::function<std::vector<Box>(const Box&)>& find);

  /// Returns the parcels for this rank. Each has `size` values. Collective.
  std::vector<Parcel> deliver(std::vector<Parcel> parcels, Index size) const;
  /// Adds up the ranks' values, place by place. Collective.
  Values sum(const Values& own) const;

 private:
  Cluster cluster_;
  int rank_ = cluster_.rank();
  int ranks_ = cluster_.size();
  Batcher batcher_;
};

}  // namespace scfree::coulomb
