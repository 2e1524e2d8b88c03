#pragma once

#include <scfree/runtime.hpp>

namespace scfree::bench {

/// The share of all elements so far that devices have run. Collective.
inline double device_share(const Runtime& runtime) {
  Index on_devices = 0;
  Index elements = 0;
  for (const WorkerReport& worker : runtime.cluster_report().workers) {
    on_devices += worker.kind == "opencl" ? worker.elements : 0;
    elements += worker.elements;
  }
  return static_cast<double>(on_devices) / static_cast<double>(elements);
}

}  // namespace scfree::bench
