// Reasoning about indices: from expressions to polynomials and back, their bounds, and proofs.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "analysis/polynomial.hpp"
#include "ir/statement.hpp"

namespace scfree::translate {

/// A loop around an access. Its index lies from `first` to `last`.
struct IndexRange {
  const Variable* index;
  Polynomial first;
  Polynomial last;
};

/// From `begin` up to `end`, which is left out.
struct Interval {
  Polynomial begin;
  Polynomial end;
};

/// What the variables that the loop assigns hold at one place in it.
using KnownValues = std::map<const Variable*, Polynomial, ById>;

class Algebra {
 public:
  /// Every outer variable that is not in `written` is invariant.
  Algebra(Symbols& symbols, SymbolSet written) : symbols_(&symbols), written_(std::move(written)) {}

  /// What is no polynomial becomes a variable: an invariant one, or else one that is `unknown`.
  Polynomial polynomial_of(const Expr& value, const KnownValues& known = {});
  /// A new variable, of which nothing is known.
  Polynomial unknown();
  /// In arithmetic of `type`.
  Expr expression_of(const Polynomial& polynomial, Type type) const;

  bool is_invariant(const Expr& value) const;
  bool is_invariant(const Polynomial& polynomial) const;

  /// The least and the greatest value in `loops`, of which the innermost is the last.
  std::optional<Polynomial> least(Polynomial value, std::span<const IndexRange> loops);
  std::optional<Polynomial> greatest(const Polynomial& value, std::span<const IndexRange> loops);
  /// Whether `value` >= 0 throughout `loops`, if no invariant is negative.
  bool proves(const Polynomial& value, std::span<const IndexRange> loops = {});
  bool proves_all(const std::vector<Polynomial>& values, std::span<const IndexRange> loops = {});
  /// The invariants that proofs so far have taken not to be negative.
  std::vector<Expr> assumptions() const;

 private:
  std::optional<Polynomial> exact_polynomial(const Expr& value, const KnownValues& known);
  bool is_invariant(const Variable* variable) const;
  Expr meaning_of(const Variable* variable) const;

  Symbols* symbols_;
  SymbolSet written_;
  std::map<const Variable*, Expr, ById> definitions_;
  std::set<const Variable*, ById> assumed_;
};

}  // namespace scfree::translate
