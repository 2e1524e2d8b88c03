// Loading MPI's libraries takes milliseconds, so whatever needs them is a module beside this one.
#include "cluster/communicator.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <pthread.h>

#include <filesystem>

#include <scfree/error.hpp>

namespace scfree::detail {
namespace {

bool forked_with_mpi = false;
[[maybe_unused]] const int watches_mpi_at_forks =
    pthread_atfork(nullptr, nullptr, [] { forked_with_mpi = caller_has_mpi(); });

}  // namespace

bool mpi_is_inherited() { return forked_with_mpi; }

OpenCommunicator* load_mpi() {
  if (mpi_is_inherited())
    throw InputError(
        "a process that was forked from a rank cannot use its MPI; use Cluster::alone()");
  constexpr std::string_view module_name = SCFREE_MPI_MODULE;
  if (module_name.empty())
    throw Error("this build of scfree has no MPI; run one process, or build with -DSCFREE_MPI=ON");
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&load_mpi), &library);
  const auto path = std::filesystem::path(library.dli_fname).replace_filename(module_name);
  // Open MPI's own plugins expect its symbols to be global.
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* entry = module != nullptr ? dlsym(module, "scfree_open_communicator") : nullptr;
  if (entry == nullptr) throw Error(fmt::format("cannot load MPI: {}", dlerror()));
  return *static_cast<OpenCommunicator**>(entry);
}

bool caller_has_mpi() noexcept {
  auto* const ask = reinterpret_cast<int (*)(int*)>(dlsym(RTLD_DEFAULT, "MPI_Initialized"));
  int initialized = 0;
  if (ask != nullptr) ask(&initialized);
  return initialized != 0;
}

}  // namespace scfree::detail
