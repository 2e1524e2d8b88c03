// Finding, choosing and starting OpenCL devices, and building for them.
#include <doctest/doctest.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "device/discovery.hpp"
#include "device/pocl.hpp"
#include "scratch.hpp"
#include "setups.hpp"

using namespace scfree;
using namespace scfree::detail;
using namespace scfree::test;
namespace fs = std::filesystem;

namespace {

/// The device that `--device=fused` would use.
Capabilities first_device() {
  const Settings settings({.device = Path::fused});
  return choose_devices(discover_devices(settings), settings).at(0);
}

std::vector<int> chosen_from(const std::vector<cl_device_type>& types, const Options& options) {
  std::vector<Capabilities> found(types.size());
  for (std::size_t i = 0; i < types.size(); ++i) {
    found[i].index = static_cast<int>(i);
    found[i].type = types[i];
    found[i].version = 120;
  }
  std::vector<int> indices;
  for (const Capabilities& chosen : choose_devices(found, Settings(options)))
    indices.push_back(chosen.index);
  return indices;
}

/// A live test may fail where the host loses its core for long, but not time after time.
std::string best_transport(const Capabilities& capabilities) {
  std::string name = "launch";
  for (int attempt = 0; attempt < 5 && name == "launch"; ++attempt)
    name = Device(capabilities, Settings({.transport = Transport::automatic})).transport_name();
  return name;
}

/// Builds a kernel that writes `expression`, through the cache in `folder`, and runs it.
class Builder {
 public:
  explicit Builder(const fs::path& folder, Capabilities capabilities = first_device())
      : device_(std::move(capabilities), Settings({.device = Path::discrete,
                                                   .transport = Transport::launch,
                                                   .cache_dir = folder})) {}

  cl_int evaluate(const std::string& expression) const {
    const std::string source =
        fmt::format("__kernel void answer(__global int* out) {{ *out = {}; }}", expression);
    cl::Kernel kernel(device_.compiler().build({source}, Sharing::none, "the answer"), "answer");
    cl_int value = 0;
    const cl::Buffer out(device_.context(), CL_MEM_WRITE_ONLY, sizeof value);
    kernel.setArg(0, out);
    device_.queue().enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1);
    device_.queue().enqueueReadBuffer(out, CL_TRUE, 0, sizeof value, &value);
    return value;
  }

  bool cache_failed() const { return device_.compiler().cache_failed(); }

 private:
  Device device_;
};

}  // namespace

TEST_CASE("GPUs are chosen, and a device on the CPU only where a path needs one") {
  constexpr cl_device_type cpu = CL_DEVICE_TYPE_CPU;
  constexpr cl_device_type gpu = CL_DEVICE_TYPE_GPU;
  CHECK(chosen_from({cpu, gpu, gpu}, {.device = Path::automatic}) == std::vector{1, 2});
  CHECK(chosen_from({cpu, gpu, gpu}, {.device = Path::fused}) == std::vector{1, 2});
  CHECK(chosen_from({cpu, cpu}, {.device = Path::automatic}).empty());
  CHECK(chosen_from({}, {.device = Path::automatic}).empty());
  CHECK(chosen_from({cpu, cpu}, {.device = Path::discrete}) == std::vector{0});

  const auto named = [](const std::vector<int>& indices) {
    return chosen_from({cpu, gpu, gpu}, {.opencl_device = indices});
  };
  CHECK(named({2, 0}) == std::vector{2, 0});
  check_throws<InputError>([&] { named({3}); }, {"no OpenCL device 3", "scfree devices"});
  check_throws<InputError>([&] { named({-1}); }, {"no OpenCL device -1"});
  check_throws<InputError>([&] { named({1, 1}); }, {"device 1 is named twice"});
}

TEST_CASE("emulators and accelerators are used only when they are named") {
  constexpr cl_device_type emulator =
      CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR;
  const std::vector<cl_device_type> types{emulator, CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_CPU};
  CHECK(chosen_from(types, {.device = Path::automatic}).empty());
  CHECK(chosen_from(types, {.device = Path::fused}) == std::vector{2});
  CHECK(chosen_from(types, {.opencl_device = {{0, 1}}}) == std::vector{0, 1});
  check_throws<DeviceError>([&] { chosen_from({emulator}, {.device = Path::fused}); },
                            {"`opencl_device=0`", "emulator"});
}

TEST_CASE("a GPU that two platforms list is used once, through its better driver") {
  std::vector<Capabilities> found;
  std::map<std::string, int> platforms;
  const auto add = [&](const char* platform, int version, const char* uuid, const char* address) {
    Capabilities& gpu = found.emplace_back();
    gpu.index = static_cast<int>(found.size()) - 1;
    gpu.type = CL_DEVICE_TYPE_GPU;
    gpu.platform_handle = reinterpret_cast<cl_platform_id>(&platforms[platform]);
    std::tie(gpu.platform, gpu.version, gpu.uuid, gpu.pci_address) =
        std::tuple(platform, version, uuid, address);
  };
  add("Clover", 110, "", "");
  add("rusticl", 300, "a1", "0000:03:00.0");
  add("AMD Accelerated Parallel Processing", 200, "", "0000:03:00.0");
  add("rusticl", 300, "b2", "");
  add("Intel(R) OpenCL Graphics", 300, "b2", "0000:00:02.0");
  // Two parts of one GPU.
  add("NVIDIA CUDA", 300, "c3", "0000:05:00.0");
  add("NVIDIA CUDA", 300, "c4", "0000:05:00.0");
  // Two cards, whose driver gives all one UUID.
  add("clvk", 300, "01", "0000:06:00.0");
  add("clvk", 300, "01", "0000:07:00.0");
  const std::vector<Capabilities> chosen =
      choose_devices(found, Settings({.device = Path::automatic}));
  CHECK(std::ranges::equal(chosen, std::array{2, 4, 5, 6, 7, 8}, {}, &Capabilities::index));
  CHECK(why_passed_over(found[1], found) == "it is device 2 again");
}

TEST_CASE("every device is listed in order, and starts") {
  const std::vector<DeviceInfo> devices = list_devices({.device = Path::cpu});
  REQUIRE_FALSE(devices.empty());
  for (int index = 0; const DeviceInfo& device : devices) {
    CAPTURE(device.name);
    CHECK(device.index == index++);
    CHECK(device.error == "");
    CHECK_FALSE(device.name.empty());
    CHECK(device.name.find('\0') == std::string::npos);
    CHECK(device.compute_units > 0);
    CHECK(device.largest_buffer_bytes > 0);
    CHECK(device.largest_buffer_bytes <= device.memory_bytes);
    if (device.type == "cpu") CHECK(device.path == "fused");
  }
}

TEST_CASE("the live test finds the sharing that a device has") {
  const Capabilities device = first_device();
  CHECK(best_transport(device) == (device.svm            ? "svm"
                                   : device.host_buffers ? "host-buffer"
                                                         : "launch"));
}

TEST_CASE("sharing that a device claims and lacks is not used") {
  Capabilities boastful = first_device();
  boastful.svm = false;
  boastful.host_buffers = !boastful.host_buffers;
  const Device device(boastful, Settings({.transport = Transport::automatic}));
  CHECK(device.transport() == Sharing::none);
  CHECK(device.sharing() == Sharing::none);
}

TEST_CASE("options rule out transports and features") {
  for (const Options& options :
       {Options{.transport = Transport::launch}, {.disable = no_sharing}}) {
    const DeviceInfo device = list_devices(options).at(0);
    CHECK(device.transport == "launch");
    CHECK_FALSE(device.copy_overlap);
  }
  const DeviceInfo device =
      list_devices({.disable = {{Feature::copy_overlap, Feature::f64}}}).at(0);
  CHECK_FALSE(device.copy_overlap);
  CHECK_FALSE(device.f64);
}

TEST_CASE_FIXTURE(ScratchFolder, "a program is built once for each source and driver") {
  REQUIRE(Builder(path()).evaluate("41") == 41);
  const fs::path entry = files().at(0);
  const fs::file_time_type long_ago = fs::last_write_time(entry) - std::chrono::hours(24);
  fs::last_write_time(entry, long_ago);
  CHECK(Builder(path()).evaluate("41") == 41);
  CHECK(fs::last_write_time(entry) == long_ago);

  CHECK(Builder(path()).evaluate("42") == 42);
  CHECK(files().size() == 2);
  Capabilities upgraded = first_device();
  upgraded.driver += ".1";
  CHECK(Builder(path(), upgraded).evaluate("41") == 41);
  CHECK(files().size() == 3);

  fs::resize_file(entry, fs::file_size(entry) - 100);
  const std::string damaged = read(entry);
  CHECK(Builder(path()).evaluate("41") == 41);
  CHECK(read(entry).size() > damaged.size());
}

TEST_CASE_FIXTURE(ScratchFolder, "a cache that cannot be written does not stop a build") {
  write("file", "text");
  const Builder builder(path() / "file/cache");
  CHECK(builder.evaluate("41") == 41);
  CHECK(builder.cache_failed());
}

TEST_CASE_FIXTURE(ScratchFolder, "a failed build carries the compiler's log, and is not kept") {
  check_throws<BuildError>([&] { Builder(path()).evaluate("undeclared_name"); },
                           {"the answer does not compile", "undeclared_name"});
  CHECK(files().empty());
}

TEST_CASE("PoCL's files of a program are one process's until it has stored and launched that") {
  if (first_device().platform != pocl::platform_name) return;
  const ScratchFolder cache;
  // PoCL has started, so only the library reads this.
  const ScratchFolder locks;
  const ScopedVariable locks_folder("POCL_CACHE_DIR", locks.path().c_str());
  const auto held_lock = [&] {
    struct flock lock {};
    lock.l_type = F_WRLCK;
    const int file = open((locks / "scfree.lock").c_str(), O_RDWR | O_CLOEXEC);
    CHECK(fcntl(file, F_OFD_GETLK, &lock) == 0);
    close(file);
    return lock.l_type;
  };
  const Device device(first_device(), Settings({.device = Path::discrete,
                                                .transport = Transport::launch,
                                                .cache_dir = cache.path()}));
  for (const int expected : {F_WRLCK, F_RDLCK}) {
    int at_first_use = F_UNLCK;
    device.compiler().build({"__kernel void nothing() {}"}, Sharing::none, "nothing",
                            [&](const cl::Program& /*program*/) { at_first_use = held_lock(); });
    CHECK(at_first_use == expected);
    CHECK(held_lock() == F_UNLCK);
  }
}
