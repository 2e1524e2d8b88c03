// The functions that generator/ has written give the same bits on every worker.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <string>
#include <vector>

#include "random_function.hpp"
#include "setups.hpp"

namespace scfree::test {
namespace {

/// Tables steer control flow, so other data take other branches.
constexpr unsigned data_sets = 3;

/// Each width of lanes, then both paths alone and mixed. An even split leaves no worker out.
std::vector<Setup> compared_setups() {
  std::vector<Setup> setups = lane_setups();
  for (Setup setup : device_setups("live", Transport::automatic)) {
    if (setup.options.cpu_threads > 0) setup.options.scheduler = Scheduler::static_even;
    setups.push_back(setup);
  }
  return setups;
}

/// The results for each set of data.
std::vector<Results> run(const RandomFunction& function, RandomFunction::Run twin,
                         const Setup& setup) {
  std::vector<Results> results;
  on_each(with({setup}, &Options::reproducible, function.reproducible), [&](Runtime& runtime) {
    for (unsigned set = 0; set < data_sets; ++set) {
      Arguments data(runtime, function.seed * data_sets + set);
      twin(runtime, data);
      results.push_back(data.results());
    }
    if (setup.options.cpu_threads > 0) CHECK(runtime.report().workers.front().elements > 0);
  });
  return results;
}

/// A line for each argument that differs, in the first set of data that has any.
std::string differences(const std::vector<Results>& found, const std::vector<Results>& expected) {
  std::string lines;
  for (unsigned set = 0; set < data_sets && lines.empty(); ++set) {
    for (const auto& [name, values] : expected.at(set)) {
      const std::string difference = found.at(set).at(name).difference_from(values);
      if (!difference.empty()) lines += fmt::format("  {}: {}\n", name, difference);
    }
  }
  return lines;
}

void check_against_plain_twin(const RandomFunction& function) {
  const std::vector<Results> expected = run(function, function.run_plain, cpu_setups().front());
  std::string faults;
  const auto compare = [&](std::string_view kind, RandomFunction::Run twin, const Setup& setup) {
    try {
      const std::string lines = differences(run(function, twin, setup), expected);
      if (!lines.empty()) faults += fmt::format("{}, {}:\n{}", kind, setup.name, lines);
    } catch (const Error& error) {
      faults += fmt::format("{}, {}: {}\n", kind, setup.name, error.what());
    }
  };
  for (const Setup& setup : compared_setups()) compare("on lanes", function.run_on_lanes, setup);
  compare("plain", function.run_plain, device_alone().front());
  CHECK_MESSAGE(faults.empty(), "these differ from the plain function on one thread\n", faults);
}

}  // namespace

TEST_CASE("random functions give the same bits plain, on lanes and on a device") {
  REQUIRE(!random_functions.empty());
  for (const RandomFunction& function : random_functions) {
    const std::string name = fmt::format("seed {}", function.seed);
    SUBCASE(name.c_str()) {
      INFO("-DSCFREE_RANDOM_FUNCTIONS=\"", function.seed, ";1\" makes this one alone, where ",
           std::string(function.text));
      check_against_plain_twin(function);
    }
  }
}

}  // namespace scfree::test
