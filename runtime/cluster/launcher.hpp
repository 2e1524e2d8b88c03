// What a launcher such as mpirun tells the processes that it starts.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <optional>

namespace scfree::detail {

inline std::optional<int> launcher_number(const char* variable) {
  const char* const value = std::getenv(variable);
  return value != nullptr ? std::optional(std::atoi(value)) : std::nullopt;
}

/// Nothing if no launcher has started this process. Else the ranks, or as many as there must at
/// least be, or 0 if nothing shows that there is another.
inline std::optional<int> launched_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const std::optional<int> size = launcher_number(name)) return size;
  }
  // Where MPI does not know the launcher, it may have set one of these to 0 itself.
  const std::optional<int> rank = std::max(
      {launcher_number("PMIX_RANK"), launcher_number("PMI_RANK"), launcher_number("PMI_ID")});
  if (!rank) return std::nullopt;
  const int least = std::max({*rank + 1, launcher_number("MPI_LOCALNRANKS").value_or(0),
                              launcher_number("SLURM_STEP_NUM_TASKS").value_or(0)});
  return least > 1 ? least : 0;
}

/// Whether `srun` has started several tasks, and told none of them of the others.
inline bool is_unconnected_slurm_task() {
  return launcher_number("SLURM_STEP_NUM_TASKS") > 1 && !launched_ranks() &&
         std::getenv("SCFREE_CLUSTER") == nullptr;
}

inline constexpr const char* unconnected_slurm_advice =
    "each of srun's tasks runs the whole job; pass it --mpi=pmix, or set SCFREE_CLUSTER=alone if "
    "that is meant";
inline constexpr const char* bound_to_one_core_advice =
    "the launcher has bound a rank to one core; unless there is a rank for every core, pass "
    "--bind-to none to mpirun, or --cpus-per-task to srun";

}  // namespace scfree::detail
