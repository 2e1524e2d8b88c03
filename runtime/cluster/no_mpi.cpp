// Takes the place of mpi_wire.cpp where MPI is configured out.
#include <scfree/error.hpp>

#include "cluster/launcher.hpp"
#include "cluster/wire.hpp"

namespace scfree::detail {
namespace {

[[noreturn]] void refuse() {
  throw Error("this build of scfree has no MPI; run one process, or build with -DSCFREE_MPI=ON");
}

}  // namespace

bool mpi_is_running() { return false; }

std::unique_ptr<Wire> wire_to_world() {
  if (launched_ranks() != 1) refuse();
  return nullptr;
}

std::unique_ptr<Wire> wire_to(int /*communicator*/) { refuse(); }

}  // namespace scfree::detail
