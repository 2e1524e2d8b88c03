#include "patterns/reduction/reduce.hpp"

#include "data/array_state.hpp"
#include "engine/executor.hpp"
#include "patterns/reduction/row_execution.hpp"

namespace scfree::detail {
namespace {

class RowDomain final : public Domain {
 public:
  RowDomain(ReductionLoop call, std::optional<Range> part) : call_(std::move(call)), part_(part) {}

  void describe(Hash& digest) const override {
    digest.add("rows", call_.own_rows, call_.own_rows ? 0 : call_.count);
  }
  bool compares_arguments() const override { return call_.compares_arguments; }
  RecoveryLog& log_in(Recovery& recovery) const override { return recovery.arrays; }
  UserData* data_of(const Argument& argument) const override {
    return is_row(argument.role) ? argument.array : nullptr;
  }

  std::unique_ptr<Execution> bind(Context& context, const Loop& loop) const override {
    return std::make_unique<RowExecution>(context, loop, loop.rebind(call_), part_);
  }

 private:
  ReductionLoop call_;
  std::optional<Range> part_;
};

}  // namespace

std::shared_ptr<const Domain> make_domain(const ReductionLoop& call, std::optional<Range> part) {
  return std::make_shared<RowDomain>(call, part);
}

void run(Runtime& runtime, const ReductionLoop& loop) {
  Executor(*RuntimeAccess::context(runtime)).run(std::array{Loop(loop, make_domain(loop))});
}

}  // namespace scfree::detail
