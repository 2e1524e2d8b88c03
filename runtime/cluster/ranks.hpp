#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <scfree/cluster.hpp>
#include <scfree/range.hpp>

#include "base/hash.hpp"
#include "base/node_share.hpp"
#include "base/process.hpp"
#include "cluster/communicator.hpp"

namespace scfree::detail {

/// What a `Cluster` stands for.
///
/// Every collective call begins with the same small exchange, the *agreement*. A rank that has
/// failed or is ending answers the next one, whichever call that belongs to, and so the others
/// throw instead of waiting for it. Either all throw `DeviceFault`, or none does. Messages pass
/// only after an agreement that all have answered.
class Ranks {
 public:
  /// Without a communicator, this process alone.
  explicit Ranks(std::unique_ptr<Communicator> communicator = nullptr);
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks();

  int rank() const { return communicator_ ? communicator_->rank() : 0; }
  int size() const { return communicator_ ? communicator_->size() : 1; }
  const NodeShare& node() const { return node_; }

  /// The share that `rank` has of `count` elements, with borders on multiples of `grain`.
  Range part(Index count, Index grain, int rank) const;

  /// How many agreements there have been, which is the same on every rank.
  Index agreements() const { return agreements_; }

  /// Runs `step`, then holds an agreement. `call_signature` must be equal on every rank.
  void together(const std::function<void()>& step, const Hash& call_signature = Hash());

  struct Difference {
    std::size_t position;
    int rank;
  };
  /// The same for a step that returns digests of what every rank should have alike. If any two
  /// ranks differ, each learns where it first differs from another.
  std::optional<Difference> compare(const std::function<std::vector<std::uint64_t>()>& step,
                                    const Hash& call_signature = Hash());

  /// Holds an agreement, and throws `InputError` on every rank unless all have the same `digest` of
  /// `what`.
  void require_alike(std::string_view what, const Hash& digest);

  /// Holds an agreement, and says whether any rank has `flag` set.
  bool any(bool flag);

  /// Holds an agreement, gives each rank its one of `parcels`, and returns what each has given.
  std::vector<std::vector<std::byte>> trade(std::vector<std::vector<std::byte>> parcels,
                                            const Hash& call_signature = Hash());
  /// The same into the memory that `make_room` gives, which is called for each rank in turn.
  void trade(std::span<const std::span<const std::byte>> parcels,
             const std::function<std::span<std::byte>(std::size_t bytes)>& make_room,
             const Hash& call_signature);

  // These follow an agreement, and throw nothing.

  /// `rows` are at `values`, and each rank has those that `part_of` names. Afterwards every rank
  /// has them all.
  void exchange_rows(const std::function<Range(int rank)>& part_of, Range rows,
                     std::span<std::byte> values);
  /// Combines every rank's `totals` in a fixed order, and gives each the same result.
  void combine(std::span<std::byte> totals, std::size_t total_bytes,
               void (*merge)(void* into, const void* from, Index count));
  /// Shows every rank's text to every rank, in the order of the ranks.
  void share(const std::string& own, const std::function<void(const std::string&)>& visit);
  /// Every rank's `own` numbers, of which each has as many, in the order of the ranks.
  std::vector<Index> share(std::span<const Index> own);

  /// As `Communicator`'s. A rank begins every message that another expects, even if it has failed
  /// since.
  void start_send(int to, std::span<const std::byte> bytes) {
    communicator_->start_send(to, bytes);
  }
  void start_receive(int from, std::span<std::byte> bytes) {
    communicator_->start_receive(from, bytes);
  }
  bool delivered() { return size() == 1 || communicator_->delivered(); }

 private:
  struct Vote;

  void check_caller() const;
  Vote agree(Vote own, const std::exception_ptr& error);
  Vote run_and_agree(const std::function<void(Vote& own)>& step, const Hash& call_signature);
  std::string broadcast_text(int root, std::string text);

  Process process_;
  std::unique_ptr<Communicator> communicator_;
  NodeShare node_;
  Index agreements_ = 0;
  std::exception_ptr agreed_error_;  // The last that every rank has heard of.
};

struct ClusterAccess {
  static const std::shared_ptr<Ranks>& ranks(const Cluster& cluster) { return cluster.ranks_; }
  static Cluster make(std::unique_ptr<Communicator> communicator) {
    return Cluster(make_process_local<Ranks>(std::move(communicator)));
  }
};

}  // namespace scfree::detail
