#include "schedule/policies/dynamic.hpp"

namespace scfree::detail {
namespace {

std::unique_ptr<Policy> make_dynamic(const StageShape& stage) {
  return std::make_unique<DynamicPolicy>(
      round_up(stage.chunk.value_or(DynamicPolicy::default_chunk(stage.count)), stage.unit));
}

const PolicyRegistration dynamic(
    {.scheduler = Scheduler::dynamic, .name = "dynamic", .make = make_dynamic, .is_greedy = true});

}  // namespace
}  // namespace scfree::detail
