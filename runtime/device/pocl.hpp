// What keeps PoCL, the OpenCL driver for CPUs, from crashing or changing the process. The checks
// throw `DeviceError`.
#pragma once

#include <string_view>

#include "device/opencl.hpp"

namespace scfree::detail::pocl {

inline constexpr std::string_view platform_name = "Portable Computing Language";

/// Lets it start its threads, if there is memory for them, and undoes its change to the
/// environment. One thread at a time.
void start(const cl::Platform& platform);

/// It builds in a folder of its own, and aborts if that has no room.
void check_disk_room();

/// To give a program's binary it allocates a large buffer, and does not see if that fails.
void check_memory_for_binary();

/// A program's binary is an archive of its files in PoCL's cache, and PoCL crashes if another
/// process or thread renames one of those meanwhile. So whoever builds the program named by `key`
/// holds this, and exclusively if it is to ask for the binary. A file system without locks gives
/// no such protection.
class ProgramLock {
 public:
  enum class Mode { shared, exclusive };

  ProgramLock(std::string_view key, Mode mode);
  ProgramLock(const ProgramLock&) = delete;
  ProgramLock& operator=(const ProgramLock&) = delete;
  ~ProgramLock();

 private:
  void set(short type) const;

  int descriptor_;
  long byte_;
};

}  // namespace scfree::detail::pocl
