#pragma once

#include <span>
#include <string>
#include <vector>

#include <scfree/detail/export.hpp>
#include <scfree/fixed_case.hpp>
#include <scfree/options.hpp>
#include <scfree/range.hpp>

namespace scfree {

/// The processor, as far as this process may use it.
struct CpuInfo {
  std::string name;             ///< Its model.
  int cores = 0;                ///< This rank's, within the affinity mask and the quota.
  std::string instruction_set;  ///< What lanes run on: "avx512", "avx2" or "baseline".
};

/// An OpenCL device, and what its live tests found.
struct DeviceInfo {
  int index = 0;                   ///< Its number for `Options::opencl_device`.
  std::string name;                ///< Its model.
  std::string platform;            ///< The OpenCL implementation.
  std::string driver;              ///< That one's version.
  std::string type;                ///< "gpu", "cpu" or "accelerator".
  int compute_units = 0;           ///< As OpenCL counts them.
  Index memory_bytes = 0;          ///< All that it has.
  Index largest_buffer_bytes = 0;  ///< A larger array is kept in segments.
  bool f64 = false;                ///< Whether it has doubles.
  std::string path;                ///< The path that suits it: "fused" or "discrete".
  std::string transport;           ///< "svm", "host-buffer" or "launch".
  bool copy_overlap = false;       ///< Whether copies run beside a resident kernel.
  std::string error;               ///< Why it does not start; empty if it does.
  std::string zero_copy;           ///< On the fused path: "live", "wrapped", "allocated" or "none".
  std::string passed_over;         ///< Why it is used only when named; empty if it is not.
};

/// How a device did on a fixed case.
struct CaseResult {
  std::string name;      ///< The case's.
  std::string status;    ///< "right", "wrong", "failed", or "skipped" if it lacks what that needs.
  std::string detail{};  ///< Why it is not right.
  double rate = 0;       ///< Elements a second, while the device was busy.
};

/// Describes the processor. Without `Options::cluster`, it calls `Cluster::world()`.
SCFREE_API CpuInfo describe_cpu(const Options& options = {});

/// Starts and tests every OpenCL device. The list is empty where no driver is installed.
SCFREE_API std::vector<DeviceInfo> list_devices(const Options& options = {});

/// The fixed cases of all patterns.
SCFREE_API std::vector<FixedCase> skeleton_cases();

/// Runs `cases` on the CPU and on the device with `index`, on this rank alone, and compares. The
/// verdicts replace those in the cache. Throws `DeviceError` if the device does not start.
SCFREE_API std::vector<CaseResult> check_device(int index, std::span<const FixedCase> cases,
                                                const Options& options = {});

}  // namespace scfree
