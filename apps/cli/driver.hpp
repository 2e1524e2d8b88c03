// What every driver does around its solver: the runtime's flags, timing, and the report.
#pragma once

#include <chrono>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <nlohmann/json_fwd.hpp>
#include <scfree/runtime.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"

namespace scfree::cli {

using Json = nlohmann::ordered_json;

struct DriverFlags {
  Options options;
  bool json = false;
  bool quiet = false;
  bool reproducible = false;
  std::optional<Flags> declared;  ///< All of the command's, once these are among them.

  void declare(Flags& flags);
};

/// The flags of a command that solves something.
struct SolverFlags : DriverFlags {
  std::string trace;
  std::string plot;

  /// With no `picture` there is no `--plot`.
  void declare(Flags& flags, const std::string& picture);
  /// Throws `InputError` unless these outputs and the `results` can be written without replacing an
  /// input or each other. Empty names stand for files that were not asked for. `check_result`
  /// throws for a result that cannot be written; without it the results are tables.
  void check_outputs(std::span<const std::string> inputs, std::span<const std::string> results,
                     const std::function<void(const std::string&)>& check_result = {}) const;
};

/// Throws `InputError` unless the `file` for `flag`, if there is one, has this extension and can be
/// written.
void check_output(const std::string& file, std::string_view flag, std::string_view extension);

/// Prints `value` as a command's whole output.
void print_json(const Json& value);

/// Adds the time that it lives to a total.
class Stopwatch {
 public:
  explicit Stopwatch(double& total) : total_(&total) {}
  ~Stopwatch() { *total_ += std::chrono::duration<double>(Clock::now() - start_).count(); }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;

  using Clock = std::chrono::steady_clock;

 private:
  double* total_;
  Clock::time_point start_ = Clock::now();
};

/// One run of a driver.
class Driver {
 public:
  /// Starts the runtime.
  explicit Driver(const SolverFlags& flags);

  Runtime& runtime() { return runtime_; }
  Console& console() { return console_; }
  /// Whether this is the rank that prints and writes.
  bool leads() const { return runtime_.cluster().rank() == 0; }
  /// For work outside loops, such as parsing.
  int threads() const { return threads_; }

  /// Each returns `step()`, and counts its time.
  template <class Step>
  auto reading(const Step& step) {
    console_.status("reading");
    const Stopwatch stopwatch(read_seconds_);
    return step();
  }
  template <class Step>
  auto solving(const Step& step) {
    const Stopwatch stopwatch(solve_seconds_);
    return step();
  }

  /// Writes the SVG that `draw` returns, on the leading rank.
  void write_picture(const std::string& path, const std::function<std::string()>& draw);
  /// The same for `--plot`.
  void write_plot(const std::function<std::string()>& draw) { write_picture(flags_->plot, draw); }
  /// Writes the trace, and prints `result` or `summary`, as the flags say, with what each worker
  /// did.
  void report(Json result, std::string_view summary);

 private:
  void write_trace() const;

  Stopwatch::Clock::time_point start_ = Stopwatch::Clock::now();
  const SolverFlags* flags_;
  Runtime runtime_;
  Console console_;
  int threads_ = 1;
  double read_seconds_ = 0;
  double solve_seconds_ = 0;
};

/// A part of the driver's compute time.
class Phase {
 public:
  explicit Phase(Driver& driver) : driver_(&driver) {}

  /// Calls `step`, and counts its time.
  void run(const std::function<void()>& step);
  /// Without the waits for device programs.
  double seconds() const { return seconds_; }

 private:
  Driver* driver_;
  double seconds_ = 0;
};

}  // namespace scfree::cli
