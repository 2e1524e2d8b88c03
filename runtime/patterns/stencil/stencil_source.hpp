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

/// What a kernel's arguments call the new values of `field`.
inline std::size_t id_of_next(const Stencil& stencil, const Field& field) {
  return stencil.parameters().all().size() + field.position;
}

/// Wraps the stencil's function in the skeleton of `plan`. Its one stage value is a `KernelSweep`.
/// With `fixes_integers`, the plain values that are integers are compiled in.
KernelPlan plan_stencil_kernel(const Stencil& stencil, const DevicePlan& plan,
                               const Capabilities& device, bool fixes_integers);

}  // namespace scfree::detail
