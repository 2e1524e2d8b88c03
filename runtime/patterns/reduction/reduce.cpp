#include "patterns/reduction/reduce.hpp"

#include "data/array_state.hpp"
#include "engine/executor.hpp"
#include "patterns/reduction/row_execution.hpp"

namespace scfree::detail {
namespace {

class RowDomain final : public Domain {
 public:
  explicit RowDomain(ReductionLoop call) : call_(std::move(call)) {}

  void describe(Hash& digest) const override {
    digest.add("rows", call_.own_rows, call_.own_rows ? 0 : call_.count);
  }
  bool compares_arguments() const override { return call_.compares_arguments; }
  RecoveryLog& log_in(Recovery& recovery) const override { return recovery.arrays; }
  UserData* data_of(const Argument& argument) const override {
    return is_row(argument.role) ? argument.array : nullptr;
  }
  std::unique_ptr<Execution> bind(Context& context, const Loop& loop) const override {
    return std::make_unique<RowExecution>(context, loop, loop.rebind(call_));
  }

 private:
  ReductionLoop call_;
};

}  // namespace

Loop make_loop(const ReductionLoop& call) { return {call, std::make_shared<RowDomain>(call)}; }

void run(Runtime& runtime, const ReductionLoop& loop) {
  Executor(*RuntimeAccess::context(runtime)).run(std::array{make_loop(loop)});
}

}  // namespace scfree::detail
