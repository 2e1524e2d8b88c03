// For programs that use MPI themselves. No other header needs MPI's.
#pragma once

#include <mpi.h>

#include <scfree/cluster.hpp>

namespace scfree {

/// The ranks of `communicator`, for `Options::cluster`. Collective. The library works on a
/// duplicate, and leaves it to the caller to initialize and finalize MPI.
inline Cluster cluster_of(MPI_Comm communicator) {
  return detail::cluster_of_handle(MPI_Comm_c2f(communicator));
}

}  // namespace scfree
