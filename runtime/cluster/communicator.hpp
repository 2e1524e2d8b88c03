#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include <scfree/range.hpp>

namespace scfree::detail {

/// Messages between the ranks of one communicator, of any length.
class Communicator {
 public:
  virtual ~Communicator() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// The lowest rank that shares this one's memory.
  virtual int node() const = 0;
  /// Whether MPI is finalized when this communicator goes.
  virtual bool owns_mpi() const = 0;
  /// Whether the calling thread may use it.
  virtual bool admits_this_thread() const = 0;

  /// Replaces each of `values` with the greatest that any rank has there. Gives up the core while
  /// it waits long for the others.
  virtual void keep_greatest(std::span<Index> values) = 0;
  virtual void broadcast(int root, std::span<std::byte> bytes) = 0;
  virtual void send(int to, std::span<const std::byte> bytes) = 0;
  virtual void receive(int from, std::span<std::byte> bytes) = 0;

  /// Begin messages, which arrive in the order in which both ranks began them.
  virtual void start_send(int to, std::span<const std::byte> bytes) = 0;
  virtual void start_receive(int from, std::span<std::byte> bytes) = 0;
  /// Whether all of those are complete. They advance only during calls.
  virtual bool delivered() = 0;
};

/// Every rank, or with a Fortran handle those of one communicator. Initializes MPI if need be.
using OpenCommunicator = std::unique_ptr<Communicator>(std::optional<int> communicator);

/// What the module that mpi_communicator.cpp becomes exports, as `scfree_open_communicator`.
OpenCommunicator* load_mpi();

/// Whether the process has MPI of its own, and has initialized it.
bool caller_has_mpi() noexcept;

/// Whether this process was forked from one that had initialized MPI. It is then no rank.
bool mpi_is_inherited();

}  // namespace scfree::detail
