// An OpenCL layer that makes every device of a driver for CPUs look like another GPU. A loader
// finds it through OPENCL_LAYERS, and it reads these variables at each call:
//   MOCK_PROFILE   one of profiles.hpp
//   MOCK_CORRUPT   "old=>new": a driver that compiles the one text as the other
//   MOCK_DELAY     milliseconds that each launch, and each copy between buffers, takes longer
//   MOCK_SOURCES   a folder for the source and the options of each program
#pragma once

#include <CL/cl_layer.h>

#include "drivers/mock/profiles.hpp"

namespace scfree::mock {

/// The functions below the layer.
const cl_icd_dispatch& driver();
const Profile& profile();

/// Each replaces its functions in `table`.
void mock_devices(cl_icd_dispatch& table);
void mock_kernels(cl_icd_dispatch& table);
void mock_buffers(cl_icd_dispatch& table);

}  // namespace scfree::mock
