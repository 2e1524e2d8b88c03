#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <scfree/detail/export.hpp>

namespace scfree {

namespace detail {
class Ranks;
struct ClusterAccess;
}  // namespace detail

/// The processes that share a runtime's loops. Every rank makes the same calls in the same order;
/// those that involve the others are called *collective*. Copies stand for the same cluster, which
/// one thread uses at a time. <scfree/mpi.hpp> makes one from a communicator.
class SCFREE_API Cluster {
 public:
  /// Every rank that a launcher such as `mpirun` has started, or without one this process alone.
  /// Collective. Initializes MPI, and finalizes it at exit, unless the caller has initialized it.
  /// With `SCFREE_CLUSTER=alone` in the environment it is `alone()`.
  static Cluster world();
  /// This process, whatever has started it.
  static Cluster alone();

  /// This process, from 0.
  int rank() const;
  /// How many ranks there are.
  int size() const;

  /// Runs `step`, and if it throws on any rank, throws on all, so that none waits for ever. A rank
  /// that did not fail gets an `Error` that names one that did. Collective, and so may `step` be.
  void together(const std::function<void()>& step) const;

  /// Gives each rank its one of `parcels`, and returns what each has given to this one. Collective.
  template <class T>
  std::vector<std::vector<T>> trade(const std::vector<std::vector<T>>& parcels) const {
    static_assert(std::is_trivially_copyable_v<T>, "parcels are copied as bytes");
    std::vector<std::span<const std::byte>> given;
    given.reserve(parcels.size());
    for (const std::vector<T>& parcel : parcels) given.push_back(std::as_bytes(std::span(parcel)));
    std::vector<std::vector<T>> arrived;
    trade(given, sizeof(T), [&](std::size_t bytes) {
      return std::as_writable_bytes(std::span(arrived.emplace_back(bytes / sizeof(T))));
    });
    return arrived;
  }

 private:
  friend struct detail::ClusterAccess;

  void trade(std::span<const std::span<const std::byte>> parcels, std::size_t value_bytes,
             const std::function<std::span<std::byte>(std::size_t bytes)>& make_room) const;

  explicit Cluster(std::shared_ptr<detail::Ranks> ranks) : ranks_(std::move(ranks)) {}

  std::shared_ptr<detail::Ranks> ranks_;
};

namespace detail {

/// Takes the communicator's Fortran handle, which is an integer in every MPI.
SCFREE_API Cluster cluster_of_handle(int communicator);

}  // namespace detail
}  // namespace scfree
