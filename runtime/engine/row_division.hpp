#pragma once

#include <map>
#include <memory>
#include <vector>

#include "engine/load_balancer.hpp"

namespace scfree::detail {

class ArrayState;
class Context;

/// Which rank has which rows, of all loops and spread arrays with one number of them. The parts are
/// even at first, and those of large loops then follow the ranks' speeds.
class RowDivision {
 public:
  explicit RowDivision(Context& context) : context_(&context) {}

  /// The elements of `count` that `rank` has. Borders fall on the grain of a loop over them.
  Range part(Index count, int rank) const;
  Range own_part(Index count) const;

  /// It is to move with the borders.
  void add_array(const std::shared_ptr<ArrayState>& spread);

  /// After a loop over `count` rows, in which this rank took `seconds` for its part. Collective.
  void record(Index count, std::uint64_t loop, double seconds);

 private:
  struct Division {
    LoadBalancer balancer;
    std::vector<Index> borders{};  // Empty while they are even.
    bool is_stuck = false;
  };

  Index grain_for(Index count) const;
  std::vector<Index> borders_of(Index count) const;
  std::vector<std::shared_ptr<ArrayState>> arrays_of(Index count);
  bool try_move(Index count, const std::vector<Index>& borders);

  Context* context_;
  std::map<Index, Division> divisions_;
  std::vector<std::weak_ptr<ArrayState>> arrays_;
};

}  // namespace scfree::detail
