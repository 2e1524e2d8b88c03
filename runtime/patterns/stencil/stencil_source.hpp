#pragma once

#include "codegen/kernel.hpp"
#include "patterns/stencil/device_plan.hpp"

namespace scfree::detail {

/// A launch's work; `ScfreeSweep` in cl_kernels/stencil/stencil.cl has the same layout.
struct KernelSweep {
  cl_long extent_z;
  Range readable;
  Range layers;
  cl_long run;
  cl_long stride;
  cl_int columns;
  cl_int across;
  cl_int extent_y;
  cl_int extent_x;
  cl_int steps;
  cl_int emits;
};

/// Wraps the stencil's function in the skeleton of `plan`. After the tables, the workspace and the
/// plain values, the kernel takes a `KernelSweep`; then a pointer and its cell's number for each
/// field; and then the same for the new values of each updated one.
/// With `fixes_integers`, the plain values that are integers are compiled in.
KernelPlan plan_stencil_kernel(const Stencil& stencil, const DevicePlan& plan,
                               const Capabilities& device, bool fixes_integers);

}  // namespace scfree::detail
