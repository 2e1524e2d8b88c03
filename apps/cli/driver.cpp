#include "cli/driver.hpp"

#include <fmt/format.h>
#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>

#include <scfree/devices.hpp>
#include <scfree/error.hpp>

#include "cli/layout.hpp"
#include "io/file/atomic_file.hpp"
#include "io/file/extension.hpp"
#include "io/table/table_writer.hpp"

namespace scfree::cli {
namespace {

struct RuntimeFlag {
  const char* name;
  const char* value_name;
  const char* help;
};

constexpr std::array<RuntimeFlag, 13> runtime_flags{{
    {"device", "auto|fused|discrete|cpu", "How devices reach the data (default: auto)"},
    {"cpu-threads", "N", "Native workers; 0 leaves all the work to devices"},
    {"opencl-device", "I[,J...]", "Devices, by their index in scfree devices"},
    {"scheduler", "POLICY", "adaptive (the default), dynamic, static-even or static-profiled"},
    {"chunk", "N", "Elements a task, for the dynamic scheduler"},
    {"transport", "auto|launch", "launch forces the portable transport"},
    {"device-memory", "SIZE", "A cap for each device, such as 64M or 2G"},
    {"host-memory", "SIZE", "A rank streams data beyond this (default: half of what is free)"},
    {"group-size", "N", "Work-items a group"},
    {"groups", "N", "The most work-groups a launch asks for"},
    {"disable", "FEATURE[,...]",
     "svm, host-buffer, copy-overlap, f64, int64-atomics, ptx, avx512, avx2"},
    {"cache-dir", "FOLDER", "Where built programs are kept; empty keeps none"},
    {"checkpoint-seconds", "S", "How often to save what only devices have (default: 30)"},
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
    workers.push_back({{"rank", worker.rank},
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
  return {{"ranks", report.workers.back().rank + 1},
          {"seconds",
           {{"read", seconds.read},
            {"compile", seconds.compile},
            {"compute", seconds.compute},
            {"checkpoint", report.checkpoint_seconds},
            {"total", seconds.total}}},
          {"checkpoints", report.checkpoints},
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
  const bool several_ranks = report.workers.back().rank > 0;
  for (std::size_t i = 0; several_ranks && i < lines.size(); ++i)
    lines[i].insert(lines[i].begin(), i == 0 ? "rank" : grouped(report.workers[i - 1].rank));
  const std::string saving =
      report.checkpoints == 0
          ? ""
          : fmt::format(" (checkpoints {})", duration(report.checkpoint_seconds));
  return fmt::format("{}\nread {}, compile {}, compute {}{}, total {}\n",
                     tabulate(lines, several_ranks ? 4 : 3), duration(seconds.read),
                     duration(seconds.compile), duration(seconds.compute), saving,
                     duration(seconds.total));
}

bool same_file(const std::string& a, const std::string& b) {
  namespace fs = std::filesystem;
  if (a.empty() || b.empty()) return false;
  std::error_code ignored;
  return fs::equivalent(a, b, ignored) || fs::weakly_canonical(fs::absolute(a), ignored) ==
                                              fs::weakly_canonical(fs::absolute(b), ignored);
}

Options options_of(const SolverFlags& flags) {
  Options options = flags.options;
  if (flags.reproducible) options.reproducible = true;
  options.trace = !flags.trace.empty();
  return options;
}

}  // namespace

void check_output(const std::string& file, std::string_view flag, std::string_view extension) {
  if (file.empty()) return;
  if (io::extension_of(file) != extension)
    throw InputError(fmt::format("{}: the name for {} must end in {}", file, flag, extension));
  io::AtomicFile::check_writable(file);
}

void DriverFlags::declare(Flags& flags) {
  declared = flags;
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
  flags.toggle("--reproducible", "The same bits on any devices, threads, policy and ranks",
               reproducible);
}

void SolverFlags::declare(Flags& flags, const std::string& picture) {
  flags.section("Output");
  if (!picture.empty()) flags.text("--plot", "FILE.svg", picture, plot);
  flags.text("--trace", "FILE.json", "Record what each slot did when, for ui.perfetto.dev", trace);
  DriverFlags::declare(flags);
}

void SolverFlags::check_outputs(std::span<const std::string> inputs,
                                std::span<const std::string> results,
                                const std::function<void(const std::string&)>& check_result) const {
  if (Cluster::world().rank() > 0) return;
  check_output(plot, "--plot", ".svg");
  check_output(trace, "--trace", ".json");
  for (const std::string& result : results) {
    if (!result.empty()) check_result ? check_result(result) : io::check_table_output(result);
  }
  std::vector<std::string> outputs{plot, trace};
  outputs.insert(outputs.end(), results.begin(), results.end());
  for (const std::string& output : outputs) {
    const auto is_it = [&](const std::string& other) { return same_file(other, output); };
    if (std::ranges::any_of(inputs, is_it))
      throw InputError(fmt::format("{}: is an input; write the result to another file", output));
    if (std::ranges::count_if(outputs, is_it) > 1)
      throw InputError(fmt::format("{}: is named for two outputs; give each its own", output));
  }
}

void print_json(const Json& value) {
  fmt::print("{}\n", value.dump(-1, ' ', false, Json::error_handler_t::replace));
}

Driver::Driver(const SolverFlags& flags)
    : flags_(&flags), runtime_(options_of(flags)), console_(flags.quiet || !leads()) {
  const CpuInfo cpu = describe_cpu(flags.options);
  const int asked = flags.options.cpu_threads.value_or(0);
  threads_ = asked > 0 ? std::min(asked, cpu.cores) : cpu.cores;
  limit_highway(cpu.instruction_set);
}

void Driver::write_picture(const std::string& path, const std::function<std::string()>& draw) {
  if (!leads()) return;
  console_.status("drawing");
  io::AtomicFile file(path);
  file.write(draw());
  file.commit();
}

void Driver::write_trace() const {
  std::optional<io::AtomicFile> file;
  if (leads()) file.emplace(flags_->trace);
  runtime_.write_trace([&](std::string_view text) { file->write(text); });
  if (file) file->commit();
}

void Driver::report(Json result, std::string_view summary) {
  if (!flags_->trace.empty()) write_trace();
  Report report = runtime_.cluster_report();
  for (std::string& note : report.notes) note = flags_->declared.value().spell_settings(note);
  const Seconds seconds{
      .read = read_seconds_,
      .compile = report.compile_seconds,
      .compute = std::max(0.0, solve_seconds_ - report.compile_seconds),
      .total = std::chrono::duration<double>(Stopwatch::Clock::now() - start_).count()};
  console_.notes(report.notes);
  console_.clear_progress();
  if (flags_->json) {
    result["run"] = run_json(report, seconds);
    print_json(result);
  } else {
    fmt::print("{}\n{}", summary, run_summary(report, seconds));
  }
}

void Phase::run(const std::function<void()>& step) {
  const double compiled_before = driver_->runtime().report().compile_seconds;
  double elapsed = 0;
  driver_->solving([&] {
    const Stopwatch stopwatch(elapsed);
    step();
  });
  const double compiling = driver_->runtime().report().compile_seconds - compiled_before;
  seconds_ += std::max(0.0, elapsed - compiling);
}

}  // namespace scfree::cli
