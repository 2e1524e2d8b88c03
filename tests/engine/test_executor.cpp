// Loops as values, which are kept and run in a sequence.
#include "engine/executor.hpp"
#include "patterns/reduction/reduce.hpp"
#include "setups.hpp"

namespace scfree::test {

SCFREE_FUNCTION(scale_and_add, (In<long> x, Table<long> factor, long term, Out<long> y),
                { y[0] = at(factor, 0, 0) * x[0] + term; });

namespace {

/// Takes a runtime's place in a call, and keeps the loop instead of running it.
struct Recording {
  void add(Index count, Array<long>& x, const std::vector<long>& factor, long term,
           Array<long>& y) {
    using Function = std::remove_const_t<decltype(scale_and_add)>;
    const detail::ReductionLoop call{.source = &scale_and_add.source,
                                     .real = detail::device_type<float>(),
                                     .cpu_task = &Function::cpu_task<float>,
                                     .count = count,
                                     .accesses = {},
                                     .arguments = {}};
    detail::bind_and_run(*this, call, Function::Parameters<detail::Scalar, float>{}, x, factor,
                         term, y);
  }

  friend void run(Recording& recording, const detail::ReductionLoop& call) {
    recording.loops.push_back(detail::Loop(call, detail::make_domain(call)).snapshot());
  }

  std::vector<detail::Loop> loops;
};

TEST_CASE("kept loops own their values and tables, and run in their order, again and again") {
  on_each(path_setups(), [](Runtime& runtime) {
    constexpr Index count = 5000;
    Array<long> a(runtime, std::vector<long>(count, 1));
    Array<long> b(runtime, count);
    Recording recording;
    recording.add(count, a, {2}, 1, b);
    recording.add(count, b, {10}, -7, a);
    for (int round = 0; round < 2; ++round)
      detail::Executor(*detail::RuntimeAccess::context(runtime)).run(recording.loops);
    CHECK(std::ranges::count(b.read(), 47) == count);
    CHECK(std::ranges::count(a.read(), 463) == count);
  });
}

TEST_CASE("a sequence ends at the loop that is refused") {
  Runtime runtime({.device = Path::cpu});
  Array<long> a(runtime, std::vector<long>(10, 1));
  Array<long> b(runtime, 10);
  Recording recording;
  recording.add(10, a, {2}, 1, b);
  recording.add(11, b, {2}, 1, a);
  recording.add(10, b, {2}, 1, a);
  check_throws<InputError>(
      [&] { detail::Executor(*detail::RuntimeAccess::context(runtime)).run(recording.loops); },
      {"11"});
  CHECK(std::ranges::count(b.read(), 3) == 10);
  CHECK(std::ranges::count(a.read(), 1) == 10);
}

}  // namespace
}  // namespace scfree::test
