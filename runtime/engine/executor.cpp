#include "engine/executor.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "data/array_state.hpp"

namespace scfree::detail {

void Executor::run(std::span<const Loop> loops) {
  for (const Loop& loop : loops) run(loop);
}

void Executor::run(const Loop& loop) {
  agree(loop);
  Attempts attempts;
  RecoveryLog& log = loop.domain->log_in(context_->recovery);
  Index steps_left = loop.steps;
  double done = 0;
  const auto run_all_steps = [&] {
    do {
      log.run([&] { steps_left -= attempt(loop, steps_left, attempts); });
    } while (steps_left > 0);
    if (context_->ranks.size() > 1) done = now();
  };
  // A rank with a log of its own recovers alone, and only then meets the others.
  if (log.ranks().size() == context_->ranks.size()) {
    run_all_steps();
  } else {
    context_->ranks.together(run_all_steps);
    context_->profiler.trace.add_message("wait for ranks", done, 0);
  }
  if (loop.steps > 0) combine(attempts.latest.value().execution());
}

/// Nothing has changed yet if this throws. Afterwards the host has the tables.
void Executor::agree(const Loop& loop) {
  Ranks& ranks = context_->ranks;
  const auto is_own_table = [&](const Argument& argument) {
    return argument.role == Role::table && argument.array != nullptr &&
           &argument.array->context() == context_;
  };
  if (ranks.size() == 1 && std::ranges::none_of(loop.arguments, is_own_table)) return;
  const auto digest = [&] {
    std::vector<std::uint64_t> digests;
    context_->recovery.arrays.run([&] {
      for (const Argument& argument : loop.arguments) {
        if (is_own_table(argument)) argument.array->fetch_all();
      }
      if (ranks.size() > 1) digests = loop.digests(*context_);
    });
    return digests;
  };
  const auto difference = ranks.compare(digest, ranks.size() > 1 ? loop.call_signature() : Hash());
  if (!difference) return;
  const std::vector<std::string_view> names =
      checked_parameter_names(loop.source, loop.arguments.size());
  const std::size_t position = difference->position;
  throw InputError(fmt::format("{}: ranks {} and {} differ in {}; every rank must pass the same",
                               describe(loop.source), ranks.rank(), difference->rank,
                               position == 0
                                   ? "its count, its options or its mesh"
                                   : fmt::format("the argument for \"{}\"", names[position - 1])));
}

/// Results may stay on devices only if the log can compute them again. Returns the steps done.
Index Executor::attempt(const Loop& loop, Index steps, Attempts& attempts) {
  RecoveryLog& log = loop.domain->log_in(context_->recovery);
  std::vector<DataUse> changed = loop.uses(*context_);
  const std::vector<DataUse> uses = loop.domain->checkpointed(changed);
  std::erase_if(changed, [](const DataUse& use) { return use.change == Change::none; });

  PassRunner& runner = attempts.latest.emplace(*context_, loop, false);
  const auto must_keep = [&](const Execution& execution) {
    return !changed.empty() && context_->settings.survives_faults() &&
           (execution.may_leave_results() || log.involves_any(changed));
  };
  if (steps == 0) return runner.run(0);

  Index done = 0;
  if (!loop.is_repeatable(context_->ranks.size())) {
    if (log.involves_any(changed)) log.take_checkpoint();
    done = runner.run(steps, [&](Execution& execution) {
      back_up_updated_rows(execution, log, attempts.backup);
    });
    if (!must_keep(runner.execution())) return done;
    const CheckpointTimer timer(context_->profiler, "checkpoint");
    for (const DataUse& use : changed) use.data->fetch_all();
    return done;
  }

  log.record(uses, [&]() -> std::optional<RecoveryLog::Entry> {
    std::shared_ptr<const Loop> logged;
    const auto take_snapshot = [&](const Execution& execution) {
      if (!logged && must_keep(execution)) logged = std::make_shared<const Loop>(loop.snapshot());
    };
    // Ranks that share a log know that beforehand, and so hear if one has no memory for it.
    done = runner.run(steps, take_snapshot);
    take_snapshot(runner.execution());
    if (!logged) return std::nullopt;
    const auto replay = [context = context_, logged, done] {
      PassRunner(*context, *logged, true).run(done);
    };
    return {{replay, logged->owned_bytes}};
  });
  return done;
}

void Executor::back_up_updated_rows(Execution& execution, const RecoveryLog& log,
                                    std::optional<RowBackup>& backup) {
  std::vector<ArrayData*> updated;
  for (const Parameter& parameter : execution.kernel().parameters) {
    if (parameter.role == Role::in_out) updated.push_back(parameter.array);
  }
  if (backup) return backup->restore(updated);
  if (updated.empty() || !log.is_recording()) return;
  const CheckpointTimer timer(context_->profiler, "save");
  backup.emplace(updated, execution.pool().value(), context_->settings.cores);
}

void Executor::combine(Execution& execution) {
  if (context_->ranks.size() > 1) {
    const double start = now();
    Index bytes = execution.totals().exchange(context_->ranks);
    bytes += execution.share_outputs();
    if (bytes > 0) context_->profiler.trace.add_message("combine", start, bytes);
  }
  execution.totals().deliver();
  if (context_->ranks.size() > 1) execution.balance_ranks();
}

void Executor::write(const UserData& data, Index first, std::span<const std::byte> values,
                     std::span<const DataUse> uses,
                     const std::function<void(const std::byte*)>& put) {
  Ranks& ranks = context_->ranks;
  const auto digest = [&] {
    const std::uint64_t contents =
        digest_of(values.data(), std::ssize(values), device_type<char>(), context_->cpu);
    return std::vector{Hash(first, contents).value()};
  };
  if (const auto difference =
          ranks.size() > 1 ? ranks.compare(digest, Hash("assign", data.serial())) : std::nullopt) {
    throw InputError(
        fmt::format("ranks {} and {} differ in the values that they give a grid or a mesh; every "
                    "rank must pass the same",
                    ranks.rank(), difference->rank));
  }
  context_->recovery.shared.assign(uses, values, put);
}

}  // namespace scfree::detail
