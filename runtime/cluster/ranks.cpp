#include "cluster/ranks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <new>
#include <vector>

#include <scfree/error.hpp>

#include "base/clock.hpp"
#include "base/fault.hpp"
#include "base/ranges.hpp"

namespace scfree::detail {
namespace {

constexpr Index nobody = std::numeric_limits<Index>::min();

/// A letter for the type of `error`, and then its message.
std::string encode(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const InputError& input) {
    return fmt::format("I{}", input.what());
  } catch (const BuildError& build) {
    return fmt::format("B{}", build.what());
  } catch (const DeviceFault& fault) {
    return fmt::format("F{}", fault.what());
  } catch (const DeviceError& device) {
    return fmt::format("D{}", device.what());
  } catch (const std::bad_alloc&) {
    return "Eout of memory";
  } catch (const std::exception& other) {
    return fmt::format("E{}", other.what());
  } catch (...) {
    return "Ean exception of unknown type";
  }
}

std::exception_ptr decode(std::string_view text, int rank) {
  const std::string message = fmt::format("rank {}: {}", rank, text.substr(1));
  if (text.front() == 'I') return std::make_exception_ptr(InputError(message));
  if (text.front() == 'B') return std::make_exception_ptr(BuildError(message));
  if (text.front() == 'F') return std::make_exception_ptr(DeviceFault(message));
  if (text.front() == 'D') return std::make_exception_ptr(DeviceError(message));
  return std::make_exception_ptr(Error(message));
}

}  // namespace

/// The greatest of each field counts, so ranks are negated to find the lowest.
struct Ranks::Vote {
  Index failed = nobody;
  Index faulted = nobody;  ///< Has failed with `DeviceFault`.
  Index ending = nobody;
  Index staying = nobody;
  Index call_signature = nobody;
  Index inverse_signature = nobody;
  Index contents = nobody;
  Index inverse_contents = nobody;
  Index flagged = nobody;
};

Ranks::Ranks(std::unique_ptr<Communicator> communicator) : communicator_(std::move(communicator)) {
  if (!communicator_) return;
  const RankLocation own = locate_rank(communicator_->node());
  std::vector<RankLocation> locations(size(), own);
  for (int root = 0; root < size(); ++root)
    communicator_->broadcast(root, std::as_writable_bytes(std::span(locations).subspan(root, 1)));
  node_ = share_of(locations, rank());
}

/// Finalizing waits for every rank, so those that still expect this one must first hear of it.
Ranks::~Ranks() {
  if (size() == 1 || !communicator_->owns_mpi()) return;
  while (agree({.ending = -rank()}, nullptr).staying != nobody) {
  }
}

Range Ranks::part(Index count, Index grain, int rank) const {
  const Index grains = ceil_div(count, grain);
  const auto border = [&](Index before) {
    return std::min(count, (grains / size() * before + std::min(before, grains % size())) * grain);
  };
  return {border(rank), border(rank + 1)};
}

Ranks::Vote Ranks::agree(Vote own, const std::exception_ptr& error) {
  auto fields = std::bit_cast<std::array<Index, sizeof own / sizeof(Index)>>(own);
  communicator_->keep_greatest(fields);
  ++agreements_;
  const auto all = std::bit_cast<Vote>(fields);

  agreed_error_ = nullptr;
  const auto receive_error = [&](Index first, bool keeps_own) {
    const auto root = static_cast<int>(-first);
    const std::string text = broadcast_text(root, root == rank() ? encode(error) : "");
    agreed_error_ = keeps_own ? error : decode(text, root);
  };
  if (all.failed != nobody) {
    receive_error(all.failed, own.failed != nobody);
  } else if (all.ending != nobody) {
    agreed_error_ = std::make_exception_ptr(
        Error(fmt::format("rank {} has ended, while the others still need it", -all.ending)));
  } else if (all.faulted != nobody) {
    receive_error(all.faulted, own.faulted != nobody);
  } else if (all.call_signature != ~all.inverse_signature) {
    agreed_error_ = std::make_exception_ptr(InputError(
        "the ranks are out of step: each must make the same calls, with the same arguments"));
  }
  return all;
}

void Ranks::check_caller() const {
  if (!process_.is_current())
    throw InputError(
        "a process that was forked from a rank is no rank; make a new runtime in the child");
  if (communicator_->admits_this_thread()) return;
  throw InputError(
      "on ranks, only the thread that initialized MPI may use a runtime; initialize it with "
      "MPI_THREAD_SERIALIZED or more, or give this thread's runtime Cluster::alone()");
}

Ranks::Vote Ranks::run_and_agree(const std::function<void(Vote&)>& step,
                                 const Hash& call_signature) {
  check_caller();
  const auto signature = static_cast<Index>(call_signature.value());
  Vote own{.staying = -rank(), .call_signature = signature, .inverse_signature = ~signature};
  std::exception_ptr error;
  try {
    step(own);
  } catch (...) {
    error = std::current_exception();
    if (error == agreed_error_) throw;
    (encode(error).front() == 'F' ? own.faulted : own.failed) = -rank();
  }
  const Vote all = agree(own, error);
  if (agreed_error_) std::rethrow_exception(agreed_error_);
  return all;
}

void Ranks::together(const std::function<void()>& step, const Hash& call_signature) {
  if (size() == 1) return step();
  run_and_agree([&](Vote& /*own*/) { step(); }, call_signature);
}

std::optional<Ranks::Difference> Ranks::compare(
    const std::function<std::vector<std::uint64_t>()>& step, const Hash& call_signature) {
  if (size() == 1) return step(), std::nullopt;
  std::vector<std::uint64_t> digests;
  const auto summarize = [&](Vote& own) {
    digests = step();
    own.contents = static_cast<Index>(Hash(std::as_bytes(std::span(digests))).value());
    own.inverse_contents = ~own.contents;
  };
  const Vote all = run_and_agree(summarize, Hash(call_signature.value(), "compare"));
  if (all.contents == ~all.inverse_contents) return std::nullopt;
  const std::span bytes = std::as_bytes(std::span(digests));
  const std::vector own(bytes.begin(), bytes.end());
  const auto theirs = trade(std::vector(size(), own));
  const auto other = std::ranges::find_if(theirs, [&](const auto& one) { return one != own; });
  return Difference{(std::ranges::mismatch(own, *other).in1 - own.begin()) / sizeof(digests[0]),
                    static_cast<int>(other - theirs.begin())};
}

void Ranks::require_alike(std::string_view what, const Hash& digest) {
  const auto difference = compare([&] { return std::vector{digest.value()}; }, Hash(what));
  if (!difference) return;
  throw InputError(fmt::format("ranks {} and {} differ in {}; every rank must pass the same",
                               rank(), difference->rank, what));
}

bool Ranks::any(bool flag) {
  if (size() == 1) return flag;
  const auto vote = [&](Vote& own) { own.flagged = flag ? -rank() : nobody; };
  return run_and_agree(vote, Hash("any")).flagged != nobody;
}

std::vector<std::vector<std::byte>> Ranks::trade(std::vector<std::vector<std::byte>> parcels,
                                                 const Hash& call_signature) {
  if (size() == 1) return parcels;
  const std::vector<std::span<const std::byte>> given(parcels.begin(), parcels.end());
  std::vector<std::vector<std::byte>> arrived;
  const auto make_room = [&](std::size_t bytes) { return std::span(arrived.emplace_back(bytes)); };
  trade(given, make_room, call_signature);
  return arrived;
}

void Ranks::trade(std::span<const std::span<const std::byte>> parcels,
                  const std::function<std::span<std::byte>(std::size_t)>& make_room,
                  const Hash& call_signature) {
  std::vector<Index> sizes;
  const auto measure = [&] {
    if (std::ssize(parcels) != size()) {
      throw InputError(fmt::format("a trade needs a parcel for each of the {} ranks, not {}",
                                   size(), parcels.size()));
    }
    std::ranges::transform(parcels, std::back_inserter(sizes), std::ranges::ssize);
  };
  together(measure, call_signature);
  sizes = share(sizes);
  std::vector<std::span<std::byte>> rooms;
  together([&] {
    for (int from = 0; from < size(); ++from)
      rooms.push_back(make_room(sizes[from * size() + rank()]));
  });
  for (int other = 0; other < size(); ++other) {
    if (other == rank()) continue;
    start_receive(other, rooms[other]);
    start_send(other, parcels[other]);
  }
  std::ranges::copy(parcels[rank()], rooms[rank()].begin());
  for (Backoff backoff(1e-3); !delivered();) backoff.wait();
}

void Ranks::exchange_rows(const std::function<Range(int rank)>& part_of, Range rows,
                          std::span<std::byte> values) {
  if (size() == 1 || values.empty()) return;
  const Index row_bytes = std::ssize(values) / rows.size();
  for (int owner = 0; owner < size(); ++owner) {
    const Range held = intersect(rows, part_of(owner));
    if (held.empty()) continue;
    communicator_->broadcast(
        owner, values.subspan((held.begin - rows.begin) * row_bytes, held.size() * row_bytes));
  }
}

/// Up a binomial tree and down again. MPI's own reduction need not give every rank the same bits,
/// and ranks that differ in a total may differ in when they stop.
void Ranks::combine(std::span<std::byte> totals, std::size_t total_bytes,
                    void (*merge)(void* into, const void* from, Index count)) {
  if (size() == 1) return;
  constexpr std::size_t totals_in_a_message = std::size_t{1} << 18;
  std::vector<std::byte> message(std::min(totals.size(), totals_in_a_message * total_bytes));
  for (std::size_t done = 0; done < totals.size(); done += message.size()) {
    const std::span piece = totals.subspan(done, std::min(message.size(), totals.size() - done));
    int distance = 1;
    for (; (rank() & distance) == 0 && distance < size(); distance *= 2) {
      if (rank() + distance >= size()) continue;
      communicator_->receive(rank() + distance, std::span(message).first(piece.size()));
      merge(piece.data(), message.data(), static_cast<Index>(piece.size() / total_bytes));
    }
    if (rank() > 0) communicator_->send(rank() - distance, piece);
  }
  communicator_->broadcast(0, totals);
}

void Ranks::share(const std::string& own, const std::function<void(const std::string&)>& visit) {
  if (size() == 1) return visit(own);
  for (int root = 0; root < size(); ++root) visit(broadcast_text(root, root == rank() ? own : ""));
}

std::vector<Index> Ranks::share(std::span<const Index> own) {
  std::vector<Index> all(own.size() * size(), nobody);
  std::ranges::copy(own, all.begin() + std::ssize(own) * rank());
  if (size() > 1) communicator_->keep_greatest(all);
  return all;
}

std::string Ranks::broadcast_text(int root, std::string text) {
  std::size_t length = text.size();
  communicator_->broadcast(root, std::as_writable_bytes(std::span(&length, 1)));
  text.resize(length);
  communicator_->broadcast(root, std::as_writable_bytes(std::span(text)));
  return text;
}

}  // namespace scfree::detail
