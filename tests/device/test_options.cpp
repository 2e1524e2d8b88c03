// Options as flags spell them, and as the environment does.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <deque>
#include <string>
#include <vector>

#include "base/settings.hpp"
#include "scratch.hpp"
#include "setups.hpp"

using namespace scfree;
using namespace scfree::test;
using scfree::detail::Settings;

namespace {

struct Spelling {
  const char* name;
  const char* variable;
  const char* value;
  const char* other_value;
};

constexpr std::array<Spelling, 12> every_option{{
    {"device", "SCFREE_DEVICE", "discrete", "fused"},
    {"cpu-threads", "SCFREE_CPU_THREADS", "0", "5"},
    {"opencl-device", "SCFREE_OPENCL_DEVICE", "2,0", "1"},
    {"scheduler", "SCFREE_SCHEDULER", "dynamic", "adaptive"},
    {"chunk", "SCFREE_CHUNK", "5000000000", "1"},
    {"transport", "SCFREE_TRANSPORT", "launch", "auto"},
    {"device-memory", "SCFREE_DEVICE_MEMORY", "64M", "2G"},
    {"host-memory", "SCFREE_HOST_MEMORY", "3G", "0"},
    {"group-size", "SCFREE_GROUP_SIZE", "33", "64"},
    {"groups", "SCFREE_GROUPS", "7", "not even a number"},
    {"disable", "SCFREE_DISABLE", "f64,host-buffer", "svm"},
    {"cache-dir", "SCFREE_CACHE_DIR", "some folder", "another"},
}};

void check_has_every_value(const Settings& settings) {
  CHECK(settings.path == Path::discrete);
  CHECK(settings.cpu_threads == 0);
  CHECK(settings.opencl_devices == std::vector{2, 0});
  CHECK(settings.scheduler == Scheduler::dynamic);
  CHECK(settings.chunk == 5'000'000'000);
  CHECK(settings.transport == Transport::launch);
  CHECK(settings.device_memory == 64 << 20);
  CHECK(settings.host_memory == Index{3} << 30);
  CHECK(settings.group_size == 33);
  CHECK(settings.groups == 7);
  CHECK(settings.disabled == std::vector{Feature::f64, Feature::host_buffer});
  CHECK(settings.cache_folder == "some folder");
}

Options with(const char* name, const char* value) {
  Options options;
  options.set(name, value);
  return options;
}

/// Starts with none of the runtime's variables set.
class Environment {
 public:
  Environment() {
    for (const Spelling& option : every_option) set(option.variable, nullptr);
  }
  ~Environment() {
    while (!variables_.empty()) variables_.pop_back();
  }

  void set(const char* name, const char* value) { variables_.emplace_back(name, value); }

 private:
  std::deque<ScopedVariable> variables_;
};

}  // namespace

TEST_CASE_FIXTURE(Environment, "every option is read from its variable") {
  for (const Spelling& option : every_option) set(option.variable, option.value);
  check_has_every_value(Settings({}));
}

TEST_CASE_FIXTURE(Environment, "a flag wins over its variable, which is then not even read") {
  Options options;
  for (const Spelling& option : every_option) {
    set(option.variable, option.other_value);
    options.set(option.name, option.value);
  }
  check_has_every_value(Settings(options));
}

TEST_CASE_FIXTURE(Environment, "an empty variable leaves the default, but turns the cache off") {
  for (const Spelling& option : every_option) set(option.variable, "");
  set("XDG_CACHE_HOME", "/caches");
  const Settings settings({});
  CHECK(settings.path == Path::automatic);
  CHECK(settings.scheduler == Scheduler::adaptive);
  CHECK(settings.transport == Transport::automatic);
  CHECK_FALSE(settings.cpu_threads);
  CHECK(settings.opencl_devices.empty());
  CHECK(settings.disabled.empty());
  CHECK(settings.cache_folder.empty());
}

TEST_CASE_FIXTURE(Environment, "programs are kept in the user's cache folder, if there is one") {
  set("HOME", "/home/user");
  set("XDG_CACHE_HOME", "/caches");
  CHECK(Settings({}).cache_folder == "/caches/scfree");
  CHECK(Settings(with("cache-dir", "")).cache_folder.empty());
  set("XDG_CACHE_HOME", nullptr);
  CHECK(Settings({}).cache_folder == "/home/user/.cache/scfree");
  set("HOME", nullptr);
  CHECK(Settings({}).cache_folder.empty());
}

TEST_CASE("sizes take binary suffixes") {
  const auto bytes = [](const char* text) { return with("device-memory", text).device_memory; };
  CHECK(bytes("4096") == 4096);
  CHECK(bytes("4096B") == 4096);
  CHECK(bytes("3k") == 3 << 10);
  CHECK(bytes("64MB") == 64 << 20);
  CHECK(bytes("1.5GiB") == 3 << 29);
  CHECK(bytes("2T") == Index{2} << 40);
}

TEST_CASE_FIXTURE(Environment, "a bad value is refused, by the name of its option or variable") {
  struct Mistake {
    std::string name;
    std::vector<const char*> values;
    std::string advice;
  };
  const std::vector<Mistake> mistakes{
      {"device", {"gpu", "CPU", "cpu "}, "one of auto, fused, discrete, cpu"},
      {"cpu-threads", {"two", "2.5", "2x", " 2"}, "a whole number"},
      {"cpu-threads", {"-1", "4097"}, "from 0 to 4096"},
      {"cpu-threads", {"99999999999"}, "closer to 0"},
      {"opencl-device", {"0,", ",0", "0;1"}, "a whole number"},
      {"scheduler", {"fastest"}, "adaptive"},
      {"chunk", {"0", "-5"}, "from 1 to"},
      {"transport", {"svm"}, "one of auto, launch"},
      {"device-memory", {"G", "-1G", "2X", "2GG", "2Gi", "1,5G", "nan", "inf", "9999999T"}, "64M"},
      {"device-memory", {"0", "1023"}, "from 1024 to"},
      {"group-size", {"0"}, "from 1 to"},
      {"groups", {"0"}, "from 1 to"},
      {"disable", {"f64,sse", "f64,"}, "one of svm"}};
  for (const Mistake& mistake : mistakes) {
    const Spelling& option = *std::ranges::find(every_option, mistake.name, &Spelling::name);
    for (const char* value : mistake.values) {
      INFO(mistake.name, " is ", std::string(value));
      // A range is checked in the field, however that was set.
      std::string name = mistake.name;
      if (mistake.advice.starts_with("from")) std::ranges::replace(name, '-', '_');
      check_throws<InputError>([&] { return Settings(with(option.name, value)); },
                               {name, mistake.advice});
      const ScopedVariable variable(option.variable, value);
      check_throws<InputError>([] { return Settings({}); }, {option.variable, mistake.advice});
    }
  }
}

TEST_CASE("a note tells srun's tasks that nothing joins them") {
  const auto notes = [] { return scfree::Runtime({.device = scfree::Path::cpu}).report().notes; };
  const ScopedVariable tasks("SLURM_STEP_NUM_TASKS", "4");
  REQUIRE(notes().size() == 1);
  CHECK(notes()[0].find("--mpi=pmix") != std::string::npos);
  const ScopedVariable meant("SCFREE_CLUSTER", "alone");
  CHECK(notes().empty());
}

TEST_CASE("an unknown option, or an empty flag, is refused") {
  check_throws<InputError>([] { with("cpu_threads", "2"); }, {"no option", "cpu_threads"});
  for (const char* name : {"device", "cpu-threads", "opencl-device", "device-memory"})
    check_throws<InputError>([&] { with(name, ""); }, {name, "not \"\""});
}

TEST_CASE_FIXTURE(Environment, "options that leave no worker are refused") {
  set("SCFREE_CPU_THREADS", "0");
  check_throws<InputError>([] { return Settings({.device = Path::cpu}); }, {"no worker"});
}

TEST_CASE_FIXTURE(Environment, "disabling an instruction set disables the wider ones too") {
  CHECK(Settings(with("disable", "avx2")).register_bytes() == 16);
  CHECK(Settings(with("disable", "avx512")).register_bytes() ==
        std::min<std::size_t>(32, Settings({}).register_bytes()));
  CHECK(describe_cpu(with("disable", "avx2")).instruction_set == "baseline");
}
