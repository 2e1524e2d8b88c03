// What the mock makes a driver for CPUs look like.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace scfree::mock {

/// What becomes of a buffer on the host's memory.
enum class HostBuffer {
  shared,      ///< The device uses it in place.
  copied,      ///< It has a hidden copy, which maps and unmaps bring up to date.
  incoherent,  ///< In place, but behind the host's caches, which only maps and unmaps clean.
};

struct Profile {
  std::string_view name;
  std::string_view version;
  std::string_view extensions;
  bool unified_memory;
  bool scoped_atomics;
  bool denormals;
  bool exact_division;
  std::size_t group_items;
  /// The limit of a kernel with over 4 KB of local memory, which stands for one with many
  /// registers.
  std::size_t heavy_group_items;
  std::size_t local_bytes;
  /// `CL_MEM_USE_HOST_PTR` is copied unless address and size are multiples of these; always, with
  /// 0.
  std::size_t address_alignment;
  std::size_t size_alignment;
  HostBuffer allocated;  ///< Under `CL_MEM_ALLOC_HOST_PTR`.
};

inline constexpr std::array<Profile, 5> profiles{{
    {.name = "intel",
     .version = "OpenCL 3.0 NEO",
     .extensions = "cl_khr_int64_base_atomics",
     .unified_memory = true,
     .scoped_atomics = true,
     .denormals = true,
     .exact_division = true,
     .group_items = 512,
     .heavy_group_items = 256,
     .local_bytes = 64 << 10,
     .address_alignment = 64,
     .size_alignment = 64,
     .allocated = HostBuffer::shared},
    {.name = "amd",
     .version = "OpenCL 3.0 AMD-APP",
     .extensions = "cl_khr_fp64 cl_khr_int64_base_atomics",
     .unified_memory = true,
     .scoped_atomics = true,
     .denormals = false,
     .exact_division = true,
     .group_items = 256,
     .heavy_group_items = 256,
     .local_bytes = 64 << 10,
     .address_alignment = 4096,
     .size_alignment = 1,
     .allocated = HostBuffer::shared},
    {.name = "mali",
     .version = "OpenCL 1.2 v1",
     .extensions = "cl_khr_int64_base_atomics",
     .unified_memory = true,
     .scoped_atomics = false,
     .denormals = true,
     .exact_division = false,
     .group_items = 256,
     .heavy_group_items = 128,
     .local_bytes = 32 << 10,
     .address_alignment = 0,
     .size_alignment = 0,
     .allocated = HostBuffer::incoherent},
    {.name = "adreno",
     .version = "OpenCL 3.0 Adreno(TM)",
     .extensions = "",
     .unified_memory = true,
     .scoped_atomics = false,
     .denormals = false,
     .exact_division = false,
     .group_items = 1024,
     .heavy_group_items = 256,
     .local_bytes = 32 << 10,
     .address_alignment = 0,
     .size_alignment = 0,
     .allocated = HostBuffer::shared},
    {.name = "old-nvidia",
     .version = "OpenCL 1.2 CUDA",
     .extensions = "",
     .unified_memory = false,
     .scoped_atomics = false,
     .denormals = false,
     .exact_division = false,
     .group_items = 512,
     .heavy_group_items = 64,
     .local_bytes = 16 << 10,
     .address_alignment = 0,
     .size_alignment = 0,
     .allocated = HostBuffer::copied},
}};

}  // namespace scfree::mock
