#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <scfree/detail/loop.hpp>

#include "engine/context.hpp"

namespace scfree::detail {

class Execution;

struct Loop;

/// What a loop runs over: rows, grids or a mesh. A pattern is a kind of domain.
class Domain {
 public:
  virtual ~Domain() = default;

  /// Adds what ranks must agree on, beside the function and the arguments.
  virtual void describe(Hash& digest) const = 0;
  /// Whether ranks must pass the same arguments. If not, only the totals' sizes must agree.
  virtual bool compares_arguments() const { return true; }

  virtual RecoveryLog& log_in(Recovery& recovery) const { return recovery.shared; }
  /// The data that `argument` stands for in this pattern, if any.
  virtual UserData* data_of(const Argument& argument) const = 0;
  /// What that log must keep for a loop that does `uses`.
  virtual std::vector<DataUse> checkpointed(std::vector<DataUse> uses) const { return uses; }

  /// Begins an attempt at `loop`, which must outlive it. Throws `InputError`.
  virtual std::unique_ptr<Execution> bind(Context& context, const Loop& loop) const = 0;
};

/// A function, its arguments and its domain. It borrows the caller's memory, which costs a call
/// nothing; its `snapshot` owns all that it needs, and can be kept and run again.
struct Loop {
  /// From what the public templates hand over.
  template <class Call>
  Loop(const Call& call, std::shared_ptr<const Domain> over, Index step_count = 1)
      : source(*call.source),
        real(call.real),
        arguments(call.arguments.begin(), call.arguments.end()),
        domain(std::move(over)),
        steps(step_count) {}

  /// `call`, with this loop's function and arguments.
  template <class Call>
  Call rebind(Call call) const {
    call.source = &source;
    call.arguments = arguments;
    return call;
  }

  /// Equal on ranks that make the same call,
  Hash call_signature() const;
  /// and these if they have the same domain and steps, and then the same arguments.
  std::vector<std::uint64_t> digests(Context& context) const;

  /// What it does to the data in its domain's log.
  std::vector<DataUse> uses(const Context& context) const;

  /// Whether a log could run it again: it needs nothing that ends with the call, and its outputs
  /// stay in this rank's memory.
  bool is_repeatable(int ranks) const;

  /// A copy of a repeatable loop that owns its data, and its values and tables as they now are. Its
  /// totals go nowhere.
  Loop snapshot() const;

  Source source;
  DeviceType real;
  std::vector<Argument> arguments;
  std::shared_ptr<const Domain> domain;
  Index steps;
  std::vector<std::shared_ptr<const void>> owned;
  Index owned_bytes = 0;  ///< That only it holds.
};

}  // namespace scfree::detail
