// What every driver does around its solver: the runtime's flags, timing, and the report.
#pragma once

#include <chrono>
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

  void declare(Flags& flags);
};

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
  explicit Driver(const DriverFlags& flags);

  Runtime& runtime() { return runtime_; }
  Console& console() { return console_; }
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

  /// Prints `result` or `summary`, as the flags say, with what each worker did.
  void report(Json result, std::string_view summary);

 private:
  Stopwatch::Clock::time_point start_ = Stopwatch::Clock::now();
  bool json_;
  Console console_;
  Runtime runtime_;
  int threads_ = 1;
  double read_seconds_ = 0;
  double solve_seconds_ = 0;
};

}  // namespace scfree::cli
