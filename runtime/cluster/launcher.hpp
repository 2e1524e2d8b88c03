// What a launcher such as mpirun tells the processes that it starts.
#pragma once

#include <cstdlib>
#include <optional>

namespace scfree::detail {

/// Nothing if no launcher has started this process; else the ranks, or 0 if it does not say.
inline std::optional<int> launched_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* size = std::getenv(name)) return std::atoi(size);
  }
  for (const char* name : {"PMIX_RANK", "PMI_RANK", "PMI_ID"}) {
    if (std::getenv(name) != nullptr) return 0;
  }
  return std::nullopt;
}

/// Whether `srun` has started several tasks, and told none of them of the others.
inline bool is_unconnected_slurm_task() {
  const char* const tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  return tasks != nullptr && std::atoi(tasks) > 1 && !launched_ranks() &&
         std::getenv("SCFREE_CLUSTER") == nullptr;
}

}  // namespace scfree::detail
