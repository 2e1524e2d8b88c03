#include <fmt/core.h>

#include <cstdlib>
#include <string_view>

#include <scfree/cluster.hpp>
#include <scfree/error.hpp>

#include "cluster/launcher.hpp"
#include "cluster/ranks.hpp"

namespace scfree {

Cluster Cluster::world() {
  const char* const variable = std::getenv("SCFREE_CLUSTER");
  const std::string_view choice = variable != nullptr && *variable != '\0' ? variable : "world";
  if (choice == "alone") return alone();
  if (choice != "world") {
    throw InputError(fmt::format(
        "the environment variable SCFREE_CLUSTER must be world or alone, not \"{}\"", choice));
  }
  if (detail::mpi_is_inherited()) return alone();
  const std::optional<int> launched = detail::launched_ranks();
  const bool has_mpi = !std::string_view(SCFREE_MPI_MODULE).empty();
  if (has_mpi ? !launched && !detail::caller_has_mpi() : launched.value_or(1) == 1) return alone();
  static const Cluster world = detail::ClusterAccess::make(detail::load_mpi()(std::nullopt));
  return world;
}

Cluster Cluster::alone() { return detail::ClusterAccess::make(nullptr); }

int Cluster::rank() const { return ranks_->rank(); }

int Cluster::size() const { return ranks_->size(); }

void Cluster::together(const std::function<void()>& step) const { ranks_->together(step); }

void Cluster::trade(std::span<const std::span<const std::byte>> parcels, std::size_t value_bytes,
                    const std::function<std::span<std::byte>(std::size_t)>& make_room) const {
  ranks_->trade(parcels, make_room, detail::Hash(value_bytes));
}

Cluster detail::cluster_of_handle(int communicator) {
  return ClusterAccess::make(load_mpi()(communicator));
}

}  // namespace scfree
