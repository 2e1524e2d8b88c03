// Runs one loop over a mesh: on this rank's workers, and in step with the other ranks.
#include <algorithm>
#include <memory>
#include <optional>

#include "codegen/kernel_id.hpp"
#include "engine/loop.hpp"
#include "engine/worker_pipeline.hpp"

namespace scfree::detail {
namespace {

/// Equal on ranks that run the same loop.
Index signature_of(const MeshState& mesh, const MeshLoop& loop) {
  const auto function = static_cast<Index>(hash_function(*loop.source, loop.real).value());
  Index call_signature =
      detail::signature_of({function, mesh.count(Location::nodes), mesh.count(loop.over)});
  for (const Argument& argument : loop.arguments)
    call_signature = detail::signature_of(
        {call_signature, static_cast<Index>(argument.type.bytes), argument.value_count});
  return call_signature;
}

class MeshPass {
 public:
  MeshPass(MeshJob& job, Index call_signature)
      : job_(&job), mesh_(&job.mesh()), machine_(&mesh_->machine()), purpose_(call_signature) {}

  void run();

 private:
  Backoff begin_shifts(const std::vector<ReadyDevice>& recruits, bool ghosts_arrived);
  void serve(GhostExchange& exchange, Backoff backoff);

  MeshJob* job_;
  MeshState* mesh_;
  Machine* machine_;
  Index purpose_;
  std::map<std::size_t, std::unique_ptr<Shift>, std::greater<>>
      shifts_;  // By worker, the CPU last.
};

void MeshPass::run() {
  KernelStats& record = machine_->record(job_->key());
  DeviceSelector selector(*machine_, *job_, record, mesh_->is_on_devices());
  const std::vector<ReadyDevice> recruits = selector.recruit(0);
  mesh_->prepare(
      recruits, !selector.hopeful(),
      {[&](std::size_t part) { return job_->uses(part, true); },
       [&](const DeviceContext& accelerator) { return job_->totals().bytes_on(accelerator); }});

  const double start = now();
  GhostExchange exchange(*mesh_, job_->read_at_ends());
  exchange.start(purpose_);
  serve(exchange, begin_shifts(recruits, exchange.try_finish()));

  std::vector<Shares::TimingSample> laps(machine_->accelerators().size() + 1);
  for (const auto& [worker, shift] : shifts_) laps[worker] = shift->finish();
  const double seconds = now() - start;
  mesh_->record(job_->key(), laps, seconds);
  record.seconds += seconds;
  machine_->journal().loop_seconds += seconds;
  Trace& trace = machine_->trace();
  if (trace.enabled())
    trace.add_step(trace.keep(job_->name()), start, mesh_->parts().back().nodes.end);
}

/// The CPU also runs the parts of a device that was left out of this loop.
Backoff MeshPass::begin_shifts(const std::vector<ReadyDevice>& recruits, bool ghosts_arrived) {
  std::map<const DeviceContext*, std::vector<std::size_t>> parts;
  for (std::size_t part = 0; part < mesh_->parts().size(); ++part) {
    DeviceContext* accelerator = mesh_->parts()[part].accelerator;
    const bool recruited = std::ranges::count(recruits, accelerator, &ReadyDevice::accelerator) > 0;
    parts[recruited ? accelerator : nullptr].push_back(part);
  }
  std::vector<ReadyDevice> working;
  std::ranges::copy_if(recruits, std::back_inserter(working), [&](const ReadyDevice& recruit) {
    return parts.contains(recruit.accelerator);
  });
  const CorePlan cores = plan_cores(*machine_, *job_, working);
  const bool cpu_works = parts.contains(nullptr);
  for (const ReadyDevice& recruit : working) {
    shifts_[mesh_->worker_number(recruit.accelerator)] = std::make_unique<DeviceShift>(
        *job_, parts[recruit.accelerator], ghosts_arrived, recruit, cores.master_spins);
  }
  if (cpu_works)
    shifts_[0] =
        std::make_unique<CpuShift>(*job_, parts[nullptr], ghosts_arrived, cores, !working.empty());
  return cores.masters_backoff();
}

void MeshPass::serve(GhostExchange& exchange, Backoff backoff) {
  for (bool done = false; !done;) {
    const bool arrived = exchange.try_finish();
    bool progressed = false;
    done = arrived;
    for (const auto& [worker, shift] : shifts_) {
      progressed |= shift->advance(arrived);
      done &= shift->done();
    }
    if (!done) progressed ? backoff.reset() : backoff.wait();
  }
}

/// Runs this rank's parts as `job`, and meets the other ranks. Returns when it had finished.
double compute(MeshState& mesh, const MeshLoop& loop, std::optional<MeshJob>& job) {
  Machine& machine = mesh.machine();
  Ranks& ranks = machine.ranks();
  mesh.follow_losses();
  const Index call_signature = ranks.size() > 1 ? signature_of(mesh, loop) : 0;
  double done = 0;
  const auto run_own_parts = [&] {
    // First, so that the ranks agree on it whatever fails.
    for (const Argument& argument : loop.arguments) {
      if (argument.mesh_array != nullptr && changes_rows(argument.role))
        argument.mesh_array->outdate_ghosts();
    }
    MeshPass(job.emplace(mesh, loop), call_signature).run();
    if (ranks.size() > 1) job->totals().gather();
    done = now();
  };
  ranks.together(run_own_parts, call_signature);
  return done;
}

void deliver(Machine& machine, MeshJob& job, double done) {
  if (machine.ranks().size() > 1) {
    machine.trace().add_message("wait for ranks", done, 0);
    const double met = now();
    if (job.has_reductions())
      machine.trace().add_message("combine", met, job.totals().exchange(machine.ranks()));
  }
  job.totals().deliver();
}

/// The arrays of another mesh are left for the loop to refuse.
std::vector<DataUse> arrays_of(const MeshState& mesh, const MeshLoop& loop) {
  std::vector<DataUse> uses;
  for (const Argument& argument : loop.arguments) {
    if (argument.mesh_array == nullptr || &argument.mesh_array->mesh() != &mesh) continue;
    uses.push_back({argument.mesh_array, argument.role == Role::own_out ? Change::whole
                                         : changes_rows(argument.role)  ? Change::part
                                                                        : Change::none});
  }
  return uses;
}

}  // namespace

void run(const UntypedMesh& mesh, const MeshLoop& loop) {
  MeshState& state = mesh.state();
  Machine& machine = state.machine();
  const Machine::LoopTurn turn(machine);
  fetch_tables(machine, loop.arguments);
  RecoveryLog& history = machine.history();
  history.run([&] {
    const std::vector<DataUse> arrays = arrays_of(state, loop);
    const bool is_logged =
        history.is_recording() &&
        std::ranges::count(arrays, Change::none, &DataUse::change) < std::ssize(arrays);
    const std::vector<DataUse> uses = state.kept_for(arrays);
    if (history.is_recording()) history.save(uses);
    std::optional<MeshJob> job;
    const double done = compute(state, loop, job);
    if (!is_logged) return deliver(machine, *job, done);
    // First, since a table may be the memory of the totals.
    RecoveryLog::Entry entry = entry_for(loop, [&state](const MeshLoop& again) {
      std::optional<MeshJob> repeated;
      compute(state, again, repeated);
    });
    deliver(machine, *job, done);
    history.log(uses, std::move(entry));
  });
}

}  // namespace scfree::detail
