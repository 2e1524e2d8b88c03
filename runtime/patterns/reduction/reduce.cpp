// Runs one reduction: on this rank's workers, again if a device fails, and in step with the ranks.
#include <algorithm>
#include <optional>
#include <vector>

#include "codegen/kernel_id.hpp"
#include "data/array_state.hpp"
#include "engine/loop.hpp"
#include "engine/pass.hpp"
#include "patterns/reduction/reduction_job.hpp"
#include "recovery/row_backup.hpp"

namespace scfree::detail {
namespace {

/// Equal on ranks that run the same function, with totals and outputs of the same sizes.
Index signature_of(const ReductionLoop& loop) {
  const auto function = static_cast<Index>(hash_function(*loop.source, loop.real).value());
  Index call_signature = detail::signature_of({function, loop.own_rows ? -1 : loop.count});
  for (const Argument& argument : loop.arguments) {
    const bool is_shared_output = is_output(argument.role) && !loop.own_rows;
    if (argument.role != Role::reduction && !is_shared_output) continue;
    const ArrayState* array = argument.array;
    call_signature =
        detail::signature_of({call_signature, static_cast<Index>(argument.type.bytes),
                              array != nullptr ? array->columns() : argument.value_count,
                              array != nullptr && array->is_spread() ? 1 : 0});
  }
  return call_signature;
}

/// Whether a log could run the loop again: it needs nothing that ends with the call, and its
/// outputs stay in this rank's memory.
bool is_repeatable(const Machine& machine, const ReductionLoop& loop) {
  return loop.block == nullptr &&
         std::ranges::all_of(loop.arguments, [&](const Argument& argument) {
           const ArrayState* array = argument.array;
           if (argument.role == Role::in) return array != nullptr && !array->is_unguarded();
           if (!is_output(argument.role)) return true;
           return array != nullptr && !array->borrows() &&
                  (array->is_spread() || machine.ranks().size() == 1);
         });
}

std::vector<DataUse> arrays_of(const ReductionLoop& loop, Role role, Change change) {
  std::vector<DataUse> uses;
  for (const Argument& argument : loop.arguments) {
    if (argument.role == role && argument.array != nullptr)
      uses.push_back({argument.array, change});
  }
  return uses;
}

/// Outputs may stay on devices only if the log can compute them again. If it cannot, what the loop
/// updates goes into `backup`, which lasts for all attempts.
void run_own_part(Machine& machine, const ReductionLoop& loop, ReductionJob& job,
                  std::optional<RowBackup>& backup) {
  RecoveryLog& history = machine.array_history();
  std::vector<DataUse> uses = arrays_of(loop, Role::out, Change::whole);
  std::ranges::copy(arrays_of(loop, Role::in_out, Change::part), std::back_inserter(uses));
  const bool repeatable = is_repeatable(machine, loop);
  if (repeatable) {
    history.save(uses);
  } else if (history.involves_any(uses)) {
    history.take_checkpoint();
  }
  if (backup) {
    backup->restore(job);
  } else if (!repeatable && job.recovery() != nullptr && history.is_recording()) {
    const CheckpointTimer timer(machine, "save");
    backup.emplace(machine, job);
  }
  for (const Argument& argument : loop.arguments) {
    if (is_output(argument.role) && argument.array != nullptr) argument.array->outdate_copy();
  }

  run_pass(machine, job);
  if (machine.ranks().size() > 1) job.gather();

  const bool is_stale = std::ranges::any_of(job.arrays(), [](const ArrayUse& use) {
    return writes(use.access) && use.array->is_stale();
  });
  if (!machine.settings().survives_faults() || !(is_stale || history.involves_any(uses))) return;
  if (!repeatable) {
    const CheckpointTimer timer(machine, "checkpoint");
    for (const DataUse& output : uses) output.kept->fetch_all();
    return;
  }
  std::ranges::copy(arrays_of(loop, Role::in, Change::none), std::back_inserter(uses));
  history.log(uses, entry_for(loop, [&machine](const ReductionLoop& again) {
                ReductionJob repeated(machine, again);
                run_pass(machine, repeated);
              }));
}

}  // namespace

void run(Runtime& runtime, const ReductionLoop& loop) {
  Machine& machine = *RuntimeAccess::machine(runtime);
  const Machine::LoopTurn turn(machine);
  Ranks& ranks = machine.ranks();
  std::optional<ReductionJob> job;
  std::optional<RowBackup> backup;
  double done = 0;
  // Even a loop that is refused, or empty, must meet the other ranks' or they get out of step.
  ranks.together(
      [&] {
        machine.array_history().run(
            [&] { run_own_part(machine, loop, job.emplace(machine, loop), backup); });
        done = now();
      },
      ranks.size() > 1 ? signature_of(loop) : 0);
  if (ranks.size() > 1) {
    machine.trace().add_message("wait for ranks", done, 0);
    const double met = now();
    machine.trace().add_message("combine", met, job->exchange(machine));
  }
  job->deliver();
}

}  // namespace scfree::detail
