#include "patterns/stencil/sweep.hpp"

#include "engine/executor.hpp"

#include "patterns/stencil/rank_sweep.hpp"

namespace scfree::detail {
namespace {

class GridDomain final : public Domain {
 public:
  explicit GridDomain(const StencilLoop& call) : call_(call) {}

  void describe(Hash& digest) const override {
    digest.add("grid", call_.options.radius.value_or(-1), call_.options.boundary);
  }
  UserData* data_of(const Argument& argument) const override { return argument.grid; }

  std::unique_ptr<Execution> bind(Context& context, const Loop& loop) const override {
    return std::make_unique<RankSweep>(context, loop, loop.rebind(call_));
  }

 private:
  StencilLoop call_;
};

}  // namespace

std::shared_ptr<const Domain> make_domain(const StencilLoop& call) {
  return std::make_shared<GridDomain>(call);
}

void run(Runtime& runtime, const StencilLoop& loop) {
  Executor(*RuntimeAccess::context(runtime))
      .run(std::array{Loop(loop, make_domain(loop), loop.options.steps)});
}

}  // namespace scfree::detail
