#pragma once

#include <string>
#include <vector>

#include <scfree/detail/export.hpp>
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
};

/// Describes the processor. Without `Options::cluster`, it calls `Cluster::world()`.
SCFREE_API CpuInfo describe_cpu(const Options& options = {});

/// Starts and tests every OpenCL device. The list is empty where no driver is installed.
SCFREE_API std::vector<DeviceInfo> list_devices(const Options& options = {});

}  // namespace scfree
