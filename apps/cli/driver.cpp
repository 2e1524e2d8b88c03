#include "cli/driver.hpp"

#include <fmt/format.h>
#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include <scfree/devices.hpp>
#include <scfree/error.hpp>

#include "cli/layout.hpp"

namespace scfree::cli {
namespace {

struct RuntimeFlag {
  const char* name;
  const char* value_name;
  const char* help;
};

constexpr std::array<RuntimeFlag, 11> runtime_flags{{
    {"device", "auto|fused|discrete|cpu", "How devices reach the data (default: auto)"},
    {"cpu-threads", "N", "Native workers; 0 leaves all the work to devices"},
    {"opencl-device", "I[,J...]", "Devices, by their index in scfree devices"},
    {"scheduler", "adaptive|dynamic", "How the work is divided (default: adaptive)"},
    {"chunk", "N", "Elements a task, for the dynamic scheduler"},
    {"transport", "auto|launch", "launch forces the portable transport"},
    {"device-memory", "SIZE", "A cap for each device, such as 64M or 2G"},
    {"group-size", "N", "Work-items a group"},
    {"groups", "N", "The most work-groups a launch asks for"},
    {"disable", "FEATURE[,...]",
     "svm, host-buffers, copy-overlap, f64, int64-atomics, ptx, avx512, avx2"},
    {"cache-dir", "FOLDER", "Where built programs are kept; empty keeps none"},
}};

/// Keeps the drivers' tuned CPU code to what the runtime's lanes may use.
void limit_highway(std::string_view instruction_set) {
  // A better target has a lower bit.
  const std::int64_t above_avx2 = HWY_AVX2 - 1;
  if (instruction_set == "avx2") hwy::DisableTargets(above_avx2);
  if (instruction_set == "baseline") hwy::DisableTargets(above_avx2 | HWY_AVX2);
}

struct Seconds {
  double read;
  double compile;
  double compute;
  double total;
};

Json run_json(const Report& report, const Seconds& seconds) {
  Json workers = Json::array();
  for (const WorkerReport& worker : report.workers) {
    workers.push_back({{"rank", 0},
                       {"name", worker.name},
                       {"kind", worker.kind},
                       {"path", worker.path},
                       {"transport", worker.transport},
                       {"slots", worker.slots},
                       {"tasks", worker.tasks},
                       {"elements", worker.elements},
                       {"launches", worker.launches},
                       {"bytes_copied", worker.bytes_copied},
                       {"busy_seconds", worker.busy_seconds}});
  }
  return {{"ranks", 1},
          {"seconds",
           {{"read", seconds.read},
            {"compile", seconds.compile},
            {"compute", seconds.compute},
            {"total", seconds.total}}},
          {"workers", workers}};
}

std::string run_summary(const Report& report, const Seconds& seconds) {
  double elements = 0;
  for (const WorkerReport& worker : report.workers)
    elements += static_cast<double>(worker.elements);
  std::vector<Line> lines{
      {"worker", "path", "transport", "slots", "tasks", "share", "copied", "busy"}};
  for (const WorkerReport& worker : report.workers) {
    const double share = static_cast<double>(worker.elements) / std::max(elements, 1.0);
    lines.push_back({worker.name, worker.path, worker.transport, grouped(worker.slots),
                     grouped(worker.tasks), fmt::format("{:.1f}%", 100 * share),
                     byte_size(worker.bytes_copied), duration(worker.busy_seconds)});
  }
  return fmt::format("{}\nread {}, compile {}, compute {}, total {}\n", tabulate(lines, 3),
                     duration(seconds.read), duration(seconds.compile), duration(seconds.compute),
                     duration(seconds.total));
}

}  // namespace

void DriverFlags::declare(Flags& flags) {
  flags.section("Output");
  flags.toggle("--json", "Print one JSON object instead of the summary", json);
  flags.toggle("--quiet", "Show no progress bar and no notes", quiet);

  flags.section("Workers (also read from SCFREE_DEVICE, SCFREE_CPU_THREADS and so on)");
  for (const RuntimeFlag& flag : runtime_flags) {
    flags.option(fmt::format("--{}", flag.name), flag.value_name, flag.help,
                 [this, name = flag.name](const std::string& value) {
                   try {
                     options.set(name, value);
                   } catch (const InputError& error) {
                     throw InputError(fmt::format("--{}", error.what()));
                   }
                 });
  }
}

void print_json(const Json& value) {
  fmt::print("{}\n", value.dump(-1, ' ', false, Json::error_handler_t::replace));
}

Driver::Driver(const DriverFlags& flags)
    : json_(flags.json), console_(flags.quiet), runtime_(flags.options) {
  const CpuInfo cpu = describe_cpu(flags.options);
  const int asked = flags.options.cpu_threads.value_or(0);
  threads_ = asked > 0 ? std::min(asked, cpu.cores) : cpu.cores;
  limit_highway(cpu.instruction_set);
}

void Driver::report(Json result, std::string_view summary) {
  const Report report = runtime_.report();
  const Seconds seconds{
      .read = read_seconds_,
      .compile = report.compile_seconds,
      .compute = solve_seconds_ - report.compile_seconds,
      .total = std::chrono::duration<double>(Stopwatch::Clock::now() - start_).count()};
  console_.notes(report.notes);
  console_.clear_progress();
  if (json_) {
    result["run"] = run_json(report, seconds);
    print_json(result);
  } else {
    fmt::print("{}\n{}", summary, run_summary(report, seconds));
  }
}

}  // namespace scfree::cli
