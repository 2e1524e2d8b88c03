#include <scfree/cluster.hpp>

#include "cluster/launcher.hpp"
#include "cluster/ranks.hpp"

namespace scfree {

Cluster Cluster::world() {
  if (!detail::launched_ranks() && !detail::mpi_is_running()) return alone();
  static const Cluster world = detail::ClusterAccess::make(detail::wire_to_world());
  return world;
}

Cluster Cluster::alone() { return detail::ClusterAccess::make(nullptr); }

int Cluster::rank() const { return ranks_->rank(); }

int Cluster::size() const { return ranks_->size(); }

void Cluster::together(const std::function<void()>& step) const { ranks_->together(step); }

Cluster detail::cluster_of_handle(int communicator) {
  return ClusterAccess::make(wire_to(communicator));
}

}  // namespace scfree
