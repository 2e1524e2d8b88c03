#include "engine/verifier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "codegen/reproducible.hpp"
#include "engine/user_totals_case.hpp"

namespace scfree::detail {
namespace {

constexpr const char* right = "right";
/// With the milliseconds that this took. Any other verdict says what was wrong.
constexpr std::string_view blank = "nothing shown in ";

bool has_users_operation(const Parameter& parameter) {
  return parameter.role == Role::reduction && parameter.operation->kind == OperationKind::user;
}

}  // namespace

void Verifier::verify(const Kernel& kernel, CompiledKernel& built,
                      const std::function<CrossCheck()>& compare) const {
  if (built.is_verified || context_->is_trial ||
      !std::has_single_bit<std::uint64_t>(++built.verifications))
    return;
  verify(*built.fixed_case, built.limits.group.items);
  if (std::ranges::any_of(kernel.parameters, has_users_operation))
    verify(user_totals_case, built.limits.group.items);

  const std::string question =
      fmt::format("program {:x} {}", built.digest, device_->transport_name());
  std::optional<std::string> verdict = device_->verdicts().find(question);
  if (verdict && verdict->starts_with(blank)) {
    const double spent = context_->kernels.stats_of(kernel).seconds;
    if (1e-3 * std::stoi(verdict->substr(blank.size())) > spent / 50) return;
    verdict.reset();
  }
  if (!verdict && has_exact_arithmetic(kernel, device_->capabilities())) {
    const double start = now();
    const CrossCheck comparison = compare();
    context_->profiler.add_compile_time(start);
    if (!comparison.is_verdict()) {
      if (const double seconds = now() - start; seconds > 5e-3)
        device_->verdicts().record(question, fmt::format("{}{:.0f}", blank, 1e3 * seconds));
      return;
    }
    device_->verdicts().record(question, verdict.emplace(comparison.difference.value_or(right)));
  }
  if (verdict) act_on(kernel.subject(), *verdict);
  built.is_verified = true;
}

std::string Verifier::question_of(const FixedCase& fixed, int group_items) const {
  const Settings& settings = context_->settings;
  return fmt::format("case {} {} {} {} {} {}", fixed.name, device_->path_name(),
                     device_->transport_name(), settings.reproducible,
                     settings.group_size.value_or(0), group_items);
}

void Verifier::verify(const FixedCase& fixed, int group_items) const {
  const std::string question = question_of(fixed, group_items);
  if (context_->is_trial || device_->cases_passed.contains(question)) return;
  std::optional<std::string> difference;
  // One that was wrong is run again, since the fault may have been in a block function's own code.
  if (device_->verdicts().find(question) != right) {
    const double start = now();
    try {
      difference = judge(fixed, 1, group_items).difference;
    } catch (const DeviceFault&) {
      throw;
    } catch (const DeviceError& error) {
      context_->profiler.note(
          fmt::format("could not test the driver on \"{}\": {}", fixed.name, error.what()));
    }
    context_->profiler.add_compile_time(start);
  }
  act_on(fmt::format("the fixed case \"{}\"", fixed.name), difference.value_or(right));
  device_->cases_passed.insert(question);
}

CaseOutcome Verifier::judge(const FixedCase& fixed, int scale, int group_items) const {
  CaseOutcome outcome = try_fixed_case(*context_, *device_, fixed, scale, group_items);
  device_->verdicts().record(question_of(fixed, group_items), outcome.difference.value_or(right));
  return outcome;
}

void Verifier::act_on(std::string_view subject, const std::string& verdict) const {
  if (verdict != right) device_->miscompilation = fmt::format("{} wrongly: {}", subject, verdict);
  check_trusted();
}

bool Verifier::passes(const std::function<void()>& verification, bool is_needed) const {
  try {
    check_trusted();
    verification();
    return true;
  } catch (const DeviceError& error) {
    if (is_needed || !device_->miscompilation) throw;
    context_->profiler.note(fmt::format("left out {}", error.what()));
    return false;
  }
}

void Verifier::check_trusted() const {
  if (!device_->miscompilation) return;
  throw DeviceError(
      fmt::format("{}, under driver {}, computes {}; unless the function does what C leaves "
                  "undefined, change the driver or set `device=cpu`",
                  device_->name(), device_->capabilities().driver, *device_->miscompilation));
}

}  // namespace scfree::detail
