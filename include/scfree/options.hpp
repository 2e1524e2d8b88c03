#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include <scfree/cluster.hpp>
#include <scfree/detail/export.hpp>
#include <scfree/range.hpp>

namespace scfree {

/// How devices reach arrays.
enum class Path {
  automatic,  ///< Every GPU, each on the path that suits it, started once the work warrants it.
  fused,      ///< Zero copy: host and device address the same memory.
  discrete,   ///< Arrays are copied to the device and stay there.
  cpu,        ///< No device.
};

/// How the master divides a loop.
enum class Scheduler {
  adaptive,         ///< By measured speed, in tasks that shrink toward the end.
  dynamic,          ///< First come, first served, in tasks of `Options::chunk` elements.
  static_even,      ///< Half to the CPU threads, half to the devices.
  static_profiled,  ///< One split, by the speeds measured before it.
};

/// How tasks reach a device.
enum class Transport {
  automatic,  ///< Through live shared memory where a test at start-up finds it, else `launch`.
  launch,     ///< Mailboxes are filled only before each launch; needs no more than OpenCL 1.2.
};

/// A capability that the runtime uses where it finds it.
enum class Feature {
  svm,            ///< Fine-grained shared virtual memory with atomics.
  host_buffer,    ///< NVIDIA's host-located buffers.
  copy_overlap,   ///< Copies beside a running kernel.
  f64,            ///< Doubles on a device.
  int64_atomics,  ///< 64-bit atomics on a device.
  ptx,            ///< NVIDIA's inline assembly.
  avx512,         ///< 512-bit lanes.
  avx2,           ///< 256-bit lanes, and so the wider ones too.
};

/// What a `Runtime` may use. An option left unset, other than the last two, is read from the
/// environment variable of its name (`cpu_threads` from `SCFREE_CPU_THREADS`), and else takes its
/// default. Messages name an option in backticks: `` `cpu_threads=0` ``.
struct SCFREE_API Options {
  /// Default: `automatic`.
  std::optional<Path> device{};
  /// Native workers; 0 leaves all the work to devices. Default: the cores that the process may use.
  std::optional<int> cpu_threads{};
  /// Devices, by their index in `list_devices()`. Default: every GPU.
  std::optional<std::vector<int>> opencl_device{};
  /// Default: `adaptive`.
  std::optional<Scheduler> scheduler{};
  /// Elements a task for `Scheduler::dynamic`. Default: about a 4096th of the loop.
  std::optional<Index> chunk{};
  /// Default: `automatic`.
  std::optional<Transport> transport{};
  /// The most bytes to allocate on each device. Default: 90% of its memory.
  std::optional<Index> device_memory{};
  /// Work-items a group. Default: chosen for each kernel.
  std::optional<int> group_size{};
  /// The most work-groups a launch asks for. Default: 8 a compute unit on a GPU.
  std::optional<int> groups{};
  /// Features to do without: to work around a driver, or to test as on a lesser machine.
  std::optional<std::vector<Feature>> disable{};
  /// Where built programs are kept; empty keeps none. Default: `scfree` in the user's cache folder.
  std::optional<std::filesystem::path> cache_dir{};
  /// The most bytes of spread arrays that a rank keeps in memory. Default: half of what is free.
  std::optional<Index> host_memory{};
  /// Whether loops give the same bits on any workers and ranks, at some cost. Default: false.
  std::optional<bool> reproducible{};
  /// How often values that only devices have are saved on the host, so that a device's failure
  /// loses no more work than this. With infinity nothing is saved, and a failure throws.
  /// Default: 30.
  std::optional<double> checkpoint_seconds{};

  // These two have no environment variable, and no spelling for `set`.

  /// The ranks that share each loop. Default: `Cluster::world()`.
  std::optional<Cluster> cluster{};
  /// Whether to record what `Runtime::write_trace` writes.
  bool trace = false;

  /// Sets an option as a command line spells it: `set("device-memory", "2G")`. Throws `InputError`.
  void set(std::string_view name, std::string_view value);
};

}  // namespace scfree
