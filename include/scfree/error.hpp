#pragma once

#include <stdexcept>

#include <scfree/detail/export.hpp>

namespace scfree {

/// The base of everything that the library throws, but for `std::bad_alloc` from a small
/// allocation.
class SCFREE_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The caller's options, arguments or data are wrong.
class SCFREE_API InputError : public Error {
 public:
  using Error::Error;
};

/// An OpenCL device is missing, lacks a feature, or failed.
class SCFREE_API DeviceError : public Error {
 public:
  using Error::Error;
};

/// A function does not compile for a device. `what()` names the function's file and line, and
/// ends with the compiler's log.
class SCFREE_API BuildError : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

}  // namespace scfree
