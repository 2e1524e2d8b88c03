// Runs a solver with its work split evenly, so that devices have a part even of a small problem.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "setups.hpp"

namespace scfree::test {

/// Calls `body` on both paths, alone and beside CPU threads. Checks that a device worked on some
/// rank, since a small problem may leave one of them nothing.
template <class Body>
void on_devices_evenly(const Body& body, const std::vector<Feature>& disabled = {}) {
  for (const Setup& setup : with(device_setups("even", Transport::automatic, disabled),
                                 &Options::scheduler, Scheduler::static_even)) {
    INFO("setup: ", setup.name);
    Runtime runtime(setup.options);
    body(runtime);
    CHECK(on_devices(runtime.cluster_report(), &WorkerReport::elements) > 0);
  }
}

/// Calls `body` with a CPU thread beside a device, on both paths. Its problem must be large enough
/// for every worker of every rank to have a part.
template <class Body>
void on_cpu_and_device(const Body& body) {
  for (const Path path : {Path::fused, Path::discrete}) {
    Runtime runtime({.device = path, .cpu_threads = 1, .scheduler = Scheduler::static_even});
    body(runtime);
    const Report report = runtime.report();
    CHECK(report.workers.front().elements > 0);
    CHECK(on_devices(report, &WorkerReport::elements) > 0);
  }
}

/// Calls `body` with a float and with a double, on one CPU thread and on three.
template <class Body>
void on_cpu_in_both_precisions(const Body& body) {
  for (const int threads : {1, 3}) {
    INFO(threads, " threads");
    Runtime runtime({.device = Path::cpu, .cpu_threads = threads});
    body(runtime, float{});
    body(runtime, double{});
  }
}

/// The greatest difference between two lists of one length; infinite if any is not a number.
template <class A, class B>
double greatest_difference(const A& found, const B& expected) {
  REQUIRE(found.size() == expected.size());
  double greatest = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double difference = std::abs(found[i] - expected[i]);
    greatest = std::max(greatest, std::isnan(difference) ? HUGE_VAL : difference);
  }
  return greatest;
}

}  // namespace scfree::test
