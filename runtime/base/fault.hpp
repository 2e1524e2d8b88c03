#pragma once

#include <scfree/error.hpp>

namespace scfree::detail {

/// A started device has failed, on this rank or another, and others may redo its work.
class DeviceFault : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

}  // namespace scfree::detail
