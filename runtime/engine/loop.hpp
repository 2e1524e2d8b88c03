#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <scfree/detail/loop.hpp>

#include "engine/context.hpp"

namespace scfree::detail {

/// A loop's function and arguments, with copies of its values and tables, so that they outlast the
/// call. Its reductions have nowhere to deliver to.
class LoggedArguments {
 public:
  LoggedArguments(const Source& source, std::span<const Argument> arguments);

  /// `loop`, with these in place of its own.
  template <class Loop>
  Loop in(Loop loop) const {
    loop.source = &source_;
    loop.arguments = arguments_;
    return loop;
  }
  /// Those that only it holds.
  Index bytes() const { return bytes_; }

 private:
  Source source_;
  std::vector<Argument> arguments_;
  std::vector<std::shared_ptr<const std::vector<std::byte>>> copies_;
  Index bytes_;
};

/// An entry that calls `replay` with a copy of `loop`, which is of an element function or a
/// stencil.
template <class Loop, class Replay>
RecoveryLog::Entry entry_for(const Loop& loop, Replay replay) {
  const auto logged = std::make_shared<const LoggedArguments>(*loop.source, loop.arguments);
  return {[logged, copy = logged->in(loop), replay = std::move(replay)] { replay(copy); },
          logged->bytes()};
}

/// Brings the tables that are arrays to the host, before a call of `Machine::recovery log`.
/// Collective.
void fetch_tables(Machine& machine, std::span<const Argument> arguments);

}  // namespace scfree::detail
