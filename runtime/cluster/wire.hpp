#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include <scfree/range.hpp>

namespace scfree::detail {

/// Messages between the ranks of one communicator, of any length.
class Wire {
 public:
  virtual ~Wire() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// The lowest rank that shares this one's memory.
  virtual int node() const = 0;
  /// Whether MPI is finalized when this wire goes.
  virtual bool owns_mpi() const = 0;

  /// Replaces each of `values` with the greatest that any rank has there. Gives up the core while
  /// it waits long for the others.
  virtual void keep_greatest(std::span<Index> values) = 0;
  virtual void broadcast(int root, std::span<std::byte> bytes) = 0;
  virtual void send(int to, std::span<const std::byte> bytes) = 0;
  virtual void receive(int from, std::span<std::byte> bytes) = 0;
};

// Defined in mpi_wire.cpp, or in a build without MPI in no_mpi.cpp.

/// Whether the process has initialized MPI, and not yet finalized it.
bool mpi_is_running();
/// Every rank; initializes MPI if need be. Null for a single rank in a build without MPI.
std::unique_ptr<Wire> wire_to_world();
std::unique_ptr<Wire> wire_to(int communicator);

}  // namespace scfree::detail
