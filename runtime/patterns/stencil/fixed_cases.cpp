#include "patterns/stencil/fixed_cases.hpp"

#include <scfree/detail/case_data.hpp>
#include <scfree/scfree.hpp>

namespace scfree::cases {
namespace {

// Their values stay small whole numbers.
SCFREE_STENCIL(mix_line, (Field<float> u, Sum<float> total), {
  next(u) = abs(u(-2) - u(1)) + min(u(0), 3.0f);
  emit(total, 0, u(0));
});
SCFREE_STENCIL(mix_plane, (Field<float> u, In<float> source, Sum<float> total), {
  next(u) = abs(u(-1, -1) - u(1, 0)) + abs(u(0, 1) - u(1, 1)) * source(0, -1);
  emit(total, 0, u(0, 0));
});
SCFREE_STENCIL(mix_ring, (Field<float> u), {
  const Float across = (u(-1, 1) + 2 * u(0, 1) + u(1, 1)) - (u(-1, -1) + 2 * u(0, -1) + u(1, -1));
  const Float down = u(1, 0) - u(-1, 0);
  next(u) = across * across + down * down;
});
SCFREE_STENCIL(mix_box, (Field<float> u), {
  next(u) = u(0, 0, 0) + abs(u(-1, 0, 0) - u(0, 1, 0)) + abs(u(0, -1, 0) - u(0, 0, 1)) -
            min(u(1, 0, 0), u(0, 0, -1));
});
SCFREE_STENCIL(mix_far, (Field<float> u), { next(u) = abs(u(-33, 1) - u(2, -5)) + 1; });

template <class Function, class... More>
std::vector<double> run_sweep(Runtime& runtime, const Function& function,
                              const std::vector<Index>& extents, const SweepOptions& options,
                              More&... more) {
  Grid<float> u(runtime, extents);
  u.assign(detail::whole_numbers<float>(u.cells(), 16));
  sweep(runtime, function, options, u, more...);
  return detail::joined_results(u.gather());
}

std::vector<double> run_line(Runtime& runtime, int scale) {
  std::vector<double> total(1);
  const std::vector<double> cells = run_sweep(runtime, mix_line, {Index{10007} * scale},
                                              {.steps = 7, .boundary = Boundary::periodic}, total);
  return detail::joined_results(cells, total);
}

std::vector<double> run_plane(Runtime& runtime, int scale) {
  Grid<float> source(runtime, {Index{41} * scale, 1100});
  source.assign(detail::whole_numbers<float>(source.cells(), 2, 1));
  std::vector<double> total(1);
  const std::vector<double> cells =
      run_sweep(runtime, mix_plane, source.extents(), {.steps = 7, .boundary = Boundary::clamp},
                source, total);
  return detail::joined_results(cells, total);
}

std::vector<double> run_ring(Runtime& runtime, int scale) {
  return run_sweep(runtime, mix_ring, {Index{41} * scale, 1101}, {.boundary = Boundary::clamp});
}

std::vector<double> run_box(Runtime& runtime, int scale) {
  return run_sweep(runtime, mix_box, {Index{9} * scale, 70, 75}, {.steps = 7});
}

std::vector<double> run_far(Runtime& runtime, int scale) {
  return run_sweep(runtime, mix_far, {Index{71} * scale, 301},
                   {.steps = 7, .boundary = Boundary::periodic});
}

}  // namespace
}  // namespace scfree::cases

namespace scfree::detail {

const std::array<FixedCase, 5> stencil_cases{{{"stencil 1-D", cases::run_line},
                                              {"stencil 2-D", cases::run_plane},
                                              {"stencil 3-D", cases::run_box},
                                              {"stencil, one step", cases::run_ring},
                                              {"stencil, far reach", cases::run_far}}};

const FixedCase& fixed_case_of(const DevicePlan& plan, int dimensions) {
  const auto& [line, plane, box, one_step, far] = stencil_cases;
  if (plan.skeleton == Skeleton::direct) return far;
  if (dimensions == 2) return plan.depth == 1 ? one_step : plane;
  return dimensions == 1 ? line : box;
}

}  // namespace scfree::detail
