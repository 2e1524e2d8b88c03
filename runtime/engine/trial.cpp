#include "engine/trial.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codegen/exact_sums.hpp"
#include "codegen/totals.hpp"
#include "data/array_state.hpp"
#include "engine/pass_runner.hpp"

namespace scfree::detail {
namespace {

/// The user's, as far as they shape kernels. Without a device, the calling thread does all the
/// work.
Settings trial_settings(const Context& context, const Device* device) {
  Settings settings = context.settings;
  settings.path = device != nullptr ? device->path() : Path::cpu;
  settings.cpu_threads = device != nullptr ? 0 : 1;
  settings.scheduler = Scheduler::adaptive;
  settings.chunk = settings.device_memory = std::nullopt;
  settings.host_memory = unlimited;
  settings.checkpoint_seconds = infinite;
  // That is one staging thread, and more than one work-group on a CPU.
  settings.cores = std::min(settings.cores, 3);
  return settings;
}

/// A fault of the twin's is one of `device`.
template <class Action>
auto on_twin(const Context& context, const DeviceContext& device, int group_items,
             const Action& action) {
  Settings settings = trial_settings(context, &device);
  settings.twin_group_items = group_items;
  const auto twin = std::make_shared<Context>(settings, &device);
  try {
    return action(twin);
  } catch (const DeviceFault&) {
    device.fail(twin->devices.all().front()->failure());
  }
}

/// What a loop leaves in one argument.
struct Result {
  std::string_view name{};
  DeviceType type;
  std::vector<std::byte> before{};
  std::vector<std::byte> after{};
  std::vector<double> magnitudes{};  // Of an exact sum's terms.

  std::span<const double> sums() const {
    return {reinterpret_cast<const double*>(after.data()), after.size() / sizeof(double)};
  }
};
using Results = std::map<std::size_t, Result>;

/// `loop` with totals that start afresh in `results`, and with tables that belong to no context.
Loop detach(Loop loop, Results& results) {
  for (std::size_t i = 0; i < loop.arguments.size(); ++i) {
    Argument& argument = loop.arguments[i];
    if (argument.role == Role::table && argument.array != nullptr) {
      const ArrayState& table = *std::exchange(argument.array, nullptr);
      argument.values = table.data().host().values;
      argument.value_count = table.rows() * table.columns();
      argument.columns = table.columns();
    } else if (const Operation* operation = argument.operation) {
      Result& totals = results[i] = {.type = operation->total};
      totals.after.resize(argument.value_count * operation->total.bytes);
      operation->clear(totals.after.data(), argument.value_count);
      totals.before = totals.after;
      argument.values = totals.after.data();
    }
  }
  return loop;
}

Results run_sample(Context& context, const Loop& real, const Sample& sample) {
  Results results;
  Loop loop = detach(real, results);
  sample.load(context, loop);
  PassRunner runner(context, loop, false);
  runner.run(loop.steps);
  Execution& execution = runner.execution();
  execution.totals().deliver();
  for (const auto& [position, values] : sample.values) {
    results[position] = {{}, loop.arguments[position].type, values, values};
    sample.read(loop.arguments[position], results[position].after.data());
  }
  for (auto& [position, result] : results) {
    const Parameter& parameter = execution.kernel().parameters[position];
    result.name = parameter.name;
    if (parameter.is_exact()) result.magnitudes = execution.totals().magnitudes(position);
  }
  return results;
}

/// Totals under a user's operation are left out, since its ties may fall either way.
CrossCheck compare(const Loop& loop, const Results& on_cpu, const Results& on_device) {
  CrossCheck comparison;
  for (const auto& [position, wanted] : on_cpu) {
    const Argument& argument = loop.arguments[position];
    const Result& found = on_device.at(position);
    if (argument.operation != nullptr && argument.operation->kind == OperationKind::user) continue;
    if (!wanted.magnitudes.empty() && found.magnitudes.empty()) {
      comparison.add_sums(wanted.name, argument.type, wanted.magnitudes, wanted.sums(),
                          found.sums());
    } else {
      comparison.add(wanted.name, wanted.type, wanted.before, wanted.after, found.after);
    }
  }
  return comparison;
}

/// A sample has few rows, but all of the loop's tables and totals. The twin keeps those in what the
/// device's own memory limit leaves free.
bool is_small_enough(const Loop& loop, const DeviceContext& device) {
  Index table_bytes = 0;
  Index totals_bytes = 0;
  for (const Argument& argument : loop.arguments) {
    if (const Operation* operation = argument.operation) {
      const bool is_exact =
          operation->kind == OperationKind::sum && operation->total.name == "double";
      totals_bytes +=
          argument.value_count *
          static_cast<Index>((is_exact ? exact_sum_of(argument.type) : *operation).total.bytes);
    } else if (argument.role == Role::table) {
      table_bytes += argument.array != nullptr
                         ? argument.array->bytes()
                         : argument.value_count * static_cast<Index>(argument.type.bytes);
    }
  }
  constexpr Index most_totals_bytes = Index{64} << 20;
  return totals_bytes <= most_totals_bytes &&
         table_bytes <= device.capabilities().memory_bytes / 32;
}

bool meets_denormals(const Results& results) {
  return std::ranges::any_of(results, [](const auto& one) {
    const Result& result = one.second;
    return has_denormals(result.type, result.before) || has_denormals(result.type, result.after);
  });
}

}  // namespace

CrossCheck try_sample(const Context& context, const DeviceContext& device, CompiledKernel& built,
                      const Loop& loop, const Sample& sample) {
  if (!is_small_enough(loop, device)) return {};
  Results on_cpu;

  try {
    const UnderflowWatch watch;
    // Its sums are then exact, and know their terms' magnitudes.
    Settings settings = trial_settings(context, nullptr);
    settings.reproducible = true;
    Context cpu(settings, nullptr);
    on_cpu = run_sample(cpu, loop, sample);

    if (!device.capabilities().denormals && (watch.saw_any() || meets_denormals(on_cpu))) return {};
  } catch (const InputError&) {
    return {};
  }
  if (!compare(loop, on_cpu, on_cpu).shows_anything) return {};
  const auto run = [&](const std::shared_ptr<Context>& twin) -> CrossCheck {
    twin->on_trial = &built;
    try {
      return compare(loop, on_cpu, run_sample(*twin, loop, sample));
    } catch (const InputError& error) {
      return {fmt::format("it fails where the CPU does not: {}", error.what()), true};
    }
  };
  return on_twin(context, device, built.limits.group.items, run);
}

CaseOutcome try_fixed_case(const Context& context, const DeviceContext& device,
                           const FixedCase& fixed, int scale, int group_items) {
  const auto run = [&](const std::shared_ptr<Context>& trial) {
    Runtime runtime = RuntimeAccess::make(trial);
    return fixed.run(runtime, scale);
  };
  const std::vector<double> wanted =
      run(std::make_shared<Context>(trial_settings(context, nullptr), nullptr));
  return on_twin(
      context, device, group_items, [&](const std::shared_ptr<Context>& twin) -> CaseOutcome {
        std::vector<double> found;
        try {
          found = run(twin);
        } catch (const InputError& error) {
          return {fmt::format("it fails where the CPU does not: {}", error.what())};
        }
        const WorkerStats& stats = twin->devices.all().front()->stats;
        CaseOutcome outcome{{}, stats.elements, stats.busy_seconds};
        const auto [right, wrong] = std::ranges::mismatch(wanted, found);
        if (wanted.size() != found.size()) {
          outcome.difference =
              fmt::format("it has {} results, and the CPU {}", found.size(), wanted.size());
        } else if (right != wanted.end()) {
          outcome.difference = fmt::format("result {} is {}, and the CPU's is {}",
                                           right - wanted.begin(), *wrong, *right);
        }
        return outcome;
      });
}

}  // namespace scfree::detail
