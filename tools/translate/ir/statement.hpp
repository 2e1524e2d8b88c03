// Statements, and the loop that a front end hands to the analyses.
#pragma once

#include <functional>
#include <set>
#include <vector>

#include "ir/expression.hpp"
#include "ir/refusal.hpp"

namespace scfree::translate {

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
  enum class Kind {
    assign,  ///< `target = value`, where the target is a variable or a load.
    branch,  ///< `if (condition) body else otherwise`
    count,   ///< `for (target = value; target < end; target += step) body`, or downward with `>`.
             ///< The body changes neither `target` nor `end`.
    repeat,  ///< `while (condition) body`
    leave,   ///< `break`
    jump,    ///< To the end of the block `step`; `without_jumps` removes these.
    emit,  ///< Of `value`, to the key that `target` loads, if there is no `condition` or it holds.
  };

  Kind kind = Kind::assign;
  Origin origin;
  Expr target{};
  Expr value{};
  Expr condition{};
  Expr end{};
  std::int64_t step = 0;
  Block body{};
  Block otherwise{};
  bool declares = false;  ///< Whether this assignment declares its variable.

  bool is_loop() const { return kind == Kind::count || kind == Kind::repeat; }
};

using Kind = Statement::Kind;

Statement assign(const Origin& origin, const Expr& target, const Expr& value);
Statement branch(const Origin& origin, const Expr& condition, Block body, Block otherwise = {});
Statement count_up(const Origin& origin, const Variable* index, const Expr& end, Block body);

/// A loop to run in parallel: `for (index = first; index < end; index += step) body`.
struct Loop {
  Origin origin;
  const Variable* index = nullptr;
  Expr first;
  Expr end;
  std::int64_t step = 1;
  bool is_reversed = false;  ///< Whether the source runs through these indices downward.
  Block body{};
  bool own_rows = false;  ///< Whether each rank has iterations of its own.

  /// The number of iterations, as a `long`; below 1 if there are none.
  Expr count() const;
};

using SymbolSet = std::set<const Symbol*, ById>;

/// Calls `visit` on every statement, outer ones first.
void for_each_statement(const Block& block, const std::function<void(const Statement&)>& visit);
bool has_statement(const Block& block, const std::function<bool(const Statement&)>& test);
/// Calls `visit` on each expression that `statement` itself evaluates; of a target, the index.
void for_each_operand(const Statement& statement, const std::function<void(const Expr&)>& visit);
/// Applies `change` to every node of every expression, targets too.
void rewrite(Block& block, const Change& change);
void append(Block& block, Block more);

/// The variable or array that a node names, or null.
const Symbol* symbol_of(const Node& node);
SymbolSet symbols_in(const Expr& value);
SymbolSet symbols_read(const Block& block);
SymbolSet symbols_written(const Block& block);
bool uses_any(const Expr& value, const SymbolSet& symbols);
/// Whether `body` can break out of its own loop.
bool may_leave(const Block& body);

}  // namespace scfree::translate
