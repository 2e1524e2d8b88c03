// The result of the analyses: a loop as an element function, and how to call it.
#pragma once

#include <string>
#include <vector>

#include "analysis/updates.hpp"
#include "ir/statement.hpp"

namespace scfree::translate {

/// As `translated::Footprint`.
struct Footprint {
  Expr first;
  Expr last;
  std::int64_t step;
  std::int64_t width;
};

/// A parameter of the element function, and what the host passes for it.
struct Argument {
  enum class Role {
    rows_in,
    rows_out,      ///< Every iteration writes its whole row.
    rows_changed,  ///< It reads its row, or leaves a part as it was.
    marks,         ///< Which values of the argument before it an iteration accesses.
    table,
    totals,
    alarm,  ///< Emitting to it fails the loop.
    value,
    constant,  ///< A value that devices compile in.
  };

  Role role = Role::value;
  const Symbol* parameter = nullptr;
  const Symbol* source = nullptr;  ///< The outer array or variable.
  Type stored = Type::i32;         ///< The type of the source's values.
  Expr columns{};                  ///< Of rows,
  Expr first{};                    ///< and where the first starts.
  Expr pitch{};           ///< If a row is a column of a matrix, how far its values lie apart.
  Expr accesses{};        ///< To a table or totals, by one iteration; an estimate.
  Update update{};        ///< One of those of totals.
  std::string problem{};  ///< An alarm's.
  std::vector<Footprint> reads{};       ///< Of rows or a table, unless each rank has its own.
  const Variable* is_wanted = nullptr;  ///< Of marks: stands for their number of columns.

  bool is_output() const {
    return role == Role::rows_out || role == Role::rows_changed || role == Role::totals;
  }
};

using Role = Argument::Role;

/// What the host checks before the loop.
struct Requirement {
  Expr condition;
  std::string problem;
};

/// If `condition` holds, the loop surely uses these values of an array.
struct Reach {
  const Array* array;
  Type type;
  Expr condition;
  Expr first;
  Expr last;
};

struct LocalArray {
  const Array* array;
  Expr length;
};

/// An outer variable that the host must increase after the loop, if that has had iterations.
struct Counter {
  const Variable* variable;
  Expr growth;
};

struct Plan {
  Loop loop;                          ///< Its body is the element function's.
  const Variable* element = nullptr;  ///< The number of the iteration, from 0.
  std::vector<Argument> arguments{};
  std::vector<Requirement> requirements{};
  std::vector<Reach> reaches{};
  std::vector<Counter> counters{};
  std::vector<LocalArray> local_arrays{};
  SymbolSet also_read{};       ///< The variables that an array could contain.
  SymbolSet temporaries{};     ///< What the source writes, and each iteration has its own of.
  SymbolSet varying{};         ///< On lanes, what differs by element.
  std::string why_no_lanes{};  ///< Empty if the function runs on lanes.
};

/// Throws `Refusal` unless the iterations of `loop` are proved independent, but for reductions.
Plan plan_loop(const Loop& loop, Symbols& symbols);

/// The same loop without its marks, or nothing if it has none.
std::optional<Plan> without_marks(Plan plan);

/// The two loops as one, if they have the same range. That is safe if each of the three has a plan.
std::optional<Loop> fused(const Loop& first, Loop second, Symbols& symbols);

}  // namespace scfree::translate
