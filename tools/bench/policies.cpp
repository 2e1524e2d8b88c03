// Times a pass of k-means under each policy and a sweep of chunk sizes: undisturbed, and with
// another process that takes a core halfway through each pass. The data is resident, or each pass
// takes it from the host. The SCFREE_ variables choose the workers.
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <deque>
#include <limits>
#include <optional>
#include <thread>

#include "solvers/kmeans/assign.hpp"
#include "tables.hpp"

namespace scfree::bench {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

/// A process that spins on the last processor from a given time on.
class Intruder {
 public:
  Intruder()
      : from_(new (mmap(nullptr, sizeof *from_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
                        -1, 0)) std::atomic<double>(never)) {
    const pid_t child = fork();
    if (child < 0) throw std::runtime_error("cannot start a process");
    if (child > 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    cpu_set_t mask;
    sched_getaffinity(0, sizeof mask, &mask);
    for (int processor = 0; CPU_COUNT(&mask) > 1; ++processor) CPU_CLR(processor, &mask);
    sched_setaffinity(0, sizeof mask, &mask);
    for (;;) {
      if (now() < *from_) std::this_thread::sleep_for(std::chrono::microseconds(500));
    }
  }

  void spin_from(double time) const { *from_ = time; }

 private:
  std::atomic<double>* from_;
};

/// A runtime places its threads around the one that first uses it. From the first processor, the
/// intruder takes the same slot's core in every setting, and not the master's in some.
void move_to_first_processor() {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  cpu_set_t first = allowed;
  for (int processor = CPU_SETSIZE - 1; CPU_COUNT(&first) > 1; --processor)
    CPU_CLR(processor, &first);
  sched_setaffinity(0, sizeof first, &first);
  sched_setaffinity(0, sizeof allowed, &allowed);
}

struct Timings {
  std::vector<double> seconds;
  std::vector<double> cpu_idle;
  std::vector<double> device_idle;

  std::string json() const {
    return fmt::format(R"({{"seconds": {}, "cpu_idle": {}, "device_idle": {}}})", median(seconds),
                       median(cpu_idle), median(device_idle));
  }
};

struct Setting {
  Setting(std::string setting, const Options& options, HostTable& table)
      : name(std::move(setting)),
        runtime(options),
        points(Array<float>::resident_view(runtime, table.values, table.width)) {}

  std::string name;
  Runtime runtime;
  Array<float> points;
  std::array<Timings, 2> timings;  // Undisturbed, and disturbed.
};

std::deque<Setting> make_settings(HostTable& table) {
  std::deque<Setting> settings;
  for (const char* policy : {"adaptive", "static-even", "static-profiled"}) {
    Options options;
    options.set("scheduler", policy);
    settings.emplace_back(policy, options, table);
  }
  for (Index chunk = 1024; chunk <= 262'144; chunk *= 4) {
    settings.emplace_back(fmt::format("dynamic, {}", chunk),
                          Options{.scheduler = Scheduler::dynamic, .chunk = chunk}, table);
  }
  return settings;
}

void measure(const std::vector<std::string>& arguments) {
  const Intruder intruder;
  HostTable table(arguments[0]);
  const HostTable centres(arguments[1]);
  std::deque<Setting> settings = make_settings(table);

  std::optional<std::uint64_t> fingerprint;
  const auto pass = [&](Setting& setting, double intrusion, Timings& timings) {
    if (arguments[2] == "host") setting.points.write();
    const Report before = setting.runtime.report();
    intruder.spin_from(now() + intrusion);
    const double seconds = seconds_of([&] {
      const auto found = kmeans::assign<float>(setting.runtime, setting.points, centres.values);
      if (found.fingerprint != fingerprint.value_or(found.fingerprint))
        throw std::runtime_error("the labels differ between settings");
      fingerprint = found.fingerprint;
    });
    intruder.spin_from(never);
    const Report after = setting.runtime.report();
    const auto idle = [&](bool devices) {
      const auto busy = &WorkerReport::busy_seconds;
      return 1 - (total_of(after, busy, devices) - total_of(before, busy, devices)) / seconds;
    };
    timings.seconds.push_back(seconds);
    timings.cpu_idle.push_back(idle(false));
    timings.device_idle.push_back(idle(true));
  };

  // The settings take turns, so that a machine whose speed drifts favours none.
  constexpr int rounds = 11;
  for (int round = 0; round < rounds; ++round) {
    for (Setting& setting : settings) {
      if (round == 0) move_to_first_processor();
      Timings warm_up;
      for (int i = 0; i < (round == 0 ? 4 : 1); ++i) pass(setting, never, warm_up);
      auto& [undisturbed, disturbed] = setting.timings;
      pass(setting, never, undisturbed);
      pass(setting, median(undisturbed.seconds) / 2, disturbed);
    }
  }

  std::vector<std::string> results;
  results.reserve(settings.size());
  for (const Setting& setting : settings) {
    results.push_back(fmt::format(R"("{}": [{}, {}])", setting.name, setting.timings[0].json(),
                                  setting.timings[1].json()));
  }
  fmt::print("{{{}}}\n", fmt::join(results, ", "));
}

}  // namespace
}  // namespace scfree::bench

int main(int argc, char** argv) {
  return scfree::bench::run_program("bench_policies POINTS CENTRES resident|host", argc, argv,
                                    scfree::bench::measure);
}
