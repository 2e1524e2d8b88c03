// The mixes of workers, paths and transports that every pattern is tested on.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <scfree/scfree.hpp>

namespace scfree::test {

struct Setup {
  std::string name;
  Options options;

  bool has_device() const { return options.device != Path::cpu; }
};

/// What many integrated GPUs lack.
inline const std::vector<Feature> no_sharing{Feature::svm, Feature::host_buffer};
inline const std::vector<Feature> modest_gpu{Feature::svm, Feature::host_buffer, Feature::f64,
                                             Feature::int64_atomics, Feature::ptx};

inline std::vector<Setup> cpu_setups() {
  return {{"one thread", {.device = Path::cpu, .cpu_threads = 1}},
          {"three threads", {.device = Path::cpu, .cpu_threads = 3}},
          {"dynamic", {.device = Path::cpu, .scheduler = Scheduler::dynamic, .chunk = 100}}};
}

/// Both paths, alone and beside CPU threads, without the features in `disabled`.
inline std::vector<Setup> device_setups(const std::string& name, Transport transport,
                                        const std::vector<Feature>& disabled = {}) {
  std::vector<Setup> setups;
  for (const Path path : {Path::fused, Path::discrete}) {
    for (const int threads : {0, 2}) {
      setups.push_back(
          {(path == Path::fused ? "fused, " : "discrete, ") + name + (threads > 0 ? ", mixed" : ""),
           {.device = path, .cpu_threads = threads, .transport = transport, .disable = disabled}});
    }
  }
  return setups;
}

inline bool has_gpu() {
  static const bool found = std::ranges::count(list_devices(), "gpu", &DeviceInfo::type) > 0;
  return found;
}

enum class Needs { nothing, f64 };

inline std::vector<Setup> all_setups(Needs needs = Needs::nothing) {
  std::vector<Setup> setups = cpu_setups();
  const auto add = [&](const std::vector<Setup>& more) {
    setups.insert(setups.end(), more.begin(), more.end());
  };
  add(device_setups("live", Transport::automatic));
  // A lesser device has this transport too, and PoCL takes seconds for each further kernel.
  if (has_gpu()) add(device_setups("launch", Transport::launch));
  add(needs == Needs::f64 ? device_setups("no sharing", Transport::automatic, no_sharing)
                          : device_setups("modest", Transport::automatic, modest_gpu));
  setups.push_back({"discrete, dynamic, mixed",
                    {.device = Path::discrete, .cpu_threads = 1, .scheduler = Scheduler::dynamic}});
  for (const Scheduler scheduler : {Scheduler::static_even, Scheduler::static_profiled}) {
    setups.push_back({"fused, static, mixed",
                      {.device = Path::fused, .cpu_threads = 2, .scheduler = scheduler}});
  }
  return setups;
}

/// The CPU alone, then both paths alone and mixed: the least that needs only one kernel built.
inline std::vector<Setup> path_setups() {
  std::vector<Setup> setups = device_setups("live", Transport::automatic);
  setups.insert(setups.begin(), {"three threads", {.device = Path::cpu, .cpu_threads = 3}});
  return setups;
}

/// One device and nothing else, for cases that are about the kernel.
inline std::vector<Setup> device_alone(const std::vector<Feature>& disabled = {}) {
  return {{"device", {.device = Path::discrete, .cpu_threads = 0, .disable = disabled}}};
}

/// Both paths, alone and mixed, with live mailboxes and with those filled only at launch.
inline std::vector<Setup> transport_setups() {
  std::vector<Setup> setups = device_setups("live", Transport::automatic);
  const std::vector<Setup> more = device_setups("launch", Transport::launch);
  setups.insert(setups.end(), more.begin(), more.end());
  return setups;
}

/// The CPU on each width of lanes, as far as the processor has it.
inline std::vector<Setup> lane_setups() {
  return {{"widest lanes", {.device = Path::cpu, .cpu_threads = 2}},
          {"no avx512", {.device = Path::cpu, .cpu_threads = 2, .disable = {{Feature::avx512}}}},
          {"no avx2", {.device = Path::cpu, .cpu_threads = 2, .disable = {{Feature::avx2}}}}};
}

/// `setups`, each with `option` set to `value`.
template <class T>
std::vector<Setup> with(std::vector<Setup> setups, std::optional<T> Options::*option,
                        const std::type_identity_t<T>& value) {
  for (Setup& setup : setups) setup.options.*option = value;
  return setups;
}

/// `values`, as an array with rows of `columns`.
template <class Values>
auto rows_of(Runtime& runtime, Values&& values, Index columns) {
  return Array<std::remove_pointer_t<decltype(values.data())>>::view(runtime, values, columns);
}

/// The sum of one of the counts in `report`, over its devices.
inline Index on_devices(const Report& report, Index WorkerReport::*count) {
  Index sum = 0;
  for (const WorkerReport& worker : report.workers)
    sum += worker.kind == "opencl" ? worker.*count : 0;
  return sum;
}

/// Cases that build many kernels are in the suite "gpu", since PoCL takes seconds for each.
inline void require_gpu() { REQUIRE_MESSAGE(has_gpu(), "skipped: there is no GPU"); }

/// What `list_devices` says of the runtime's first device.
inline DeviceInfo first_device(const Runtime& runtime) {
  const std::vector<DeviceInfo> devices = list_devices();
  const auto found =
      std::ranges::find(devices, runtime.report().workers.at(1).name, &DeviceInfo::name);
  REQUIRE(found != devices.end());
  return *found;
}

/// Calls `body` with a runtime for each setup, and checks that its device, if any, ran tasks.
template <class Body>
void on_each(const std::vector<Setup>& setups, const Body& body) {
  for (const Setup& setup : setups) {
    INFO("setup: ", setup.name);
    Runtime runtime(setup.options);
    body(runtime);
    const Report report = runtime.report();
    CHECK((on_devices(report, &WorkerReport::tasks) > 0) == setup.has_device());
    if (setup.options.cpu_threads == 0) CHECK(report.workers.front().tasks == 0);
  }
}

/// Checks that `action` throws `Exception`, with each of `parts` in its message.
template <class Exception, class Action>
void check_throws(const Action& action, std::initializer_list<std::string> parts) {
  try {
    action();
    FAIL_CHECK("nothing was thrown");
  } catch (const Exception& error) {
    const std::string message = error.what();
    for (const std::string& part : parts) {
      CHECK_MESSAGE(message.find(part) != std::string::npos, message, " lacks: ", part);
    }
  }
}

}  // namespace scfree::test
