#include "solvers/euler/euler.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <utility>

#include <scfree/error.hpp>

#include "solvers/euler/scheme.hpp"
#include "solvers/euler/time_stepper.hpp"

namespace scfree::euler {
namespace {

double rounding_of(const Settings& settings) {
  return rounding_epsilons * (settings.f32 ? std::numeric_limits<float>::epsilon()
                                           : std::numeric_limits<double>::epsilon());
}

[[noreturn]] void refuse_divergence(const Settings& settings, Index iteration) {
  throw InputError(fmt::format(
      "the flow diverged at iteration {}: its residual is not finite; lower `mach`{}{}, or mend "
      "the mesh's most distorted cells",
      iteration, settings.order == 2 ? ", set `order=1`" : "",
      settings.f32 ? ", set `precision=f64`" : ""));
}

}  // namespace

void Settings::check() const {
  if (!std::isfinite(mach) || mach <= 0)
    throw InputError(fmt::format("the Mach number must be positive and finite, not {}", mach));
  if (mach * mach < rounding_of(*this)) {
    throw InputError(
        fmt::format("at Mach {} the differences of pressure are lost in rounding; raise `mach`{}",
                    mach, f32 ? ", or set `precision=f64`" : ""));
  }
  if (!(std::abs(degrees) <= 360)) {
    throw InputError(
        fmt::format("the angle of attack must be from -360 to 360 degrees, not {}", degrees));
  }
  if (order != 1 && order != 2)
    throw InputError(fmt::format("the order must be 1 or 2, not {}", order));
  if (max_iterations < 1)
    throw InputError(fmt::format("there must be 1 iteration or more, not {}", max_iterations));
  if (!(tolerance >= 0))
    throw InputError(fmt::format("the tolerance must be 0 or more, not {}", tolerance));
}

Solver::Solver(Runtime& runtime, Dual dual, const Settings& settings) : settings_(settings) {
  settings.check();
  // A parameter may live until the end of the caller's expression.
  const Dual whole = std::move(dual);
  stepper_ = plan_stepper(runtime, whole, settings);
}

Solver::~Solver() = default;

const Solution& Solver::solve(const std::function<void(const Solution&)>& on_progress) {
  const double dynamic_pressure = settings_.mach * settings_.mach / 2;
  std::vector<double>& residuals = solution_.residuals;
  while (!solution_.converged && std::ssize(residuals) < settings_.max_iterations) {
    const StepTotals totals = stepper_->step();
    if (!std::isfinite(totals.rate + totals.lift + totals.drag))
      refuse_divergence(settings_, std::ssize(residuals) + 1);
    if (residuals.empty() && totals.imbalance > rounding_of(settings_)) first_rate_ = totals.rate;
    residuals.push_back(first_rate_ == 0 ? 0 : totals.rate / first_rate_);
    solution_.converged = residuals.back() <= settings_.tolerance;
    solution_.cl = totals.lift / dynamic_pressure;
    solution_.cd = totals.drag / dynamic_pressure;
    if (on_progress) on_progress(solution_);
  }
  return solution_;
}

Flow Solver::flow() const { return stepper_->flow(); }

}  // namespace scfree::euler
