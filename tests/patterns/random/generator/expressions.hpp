#pragma once

#include <string>
#include <string_view>

#include "random.hpp"
#include "scope.hpp"

namespace scfree::generator {

/// Draws expressions that are defined for any data and have no side effect. Each is an operand of
/// any operator as it stands.
class Expressions {
 public:
  Expressions(Random& random, const Scope& scope, bool reproducible)
      : random_(random), scope_(scope), reproducible_(reproducible) {}

  /// The same, for expressions that all elements share.
  Expressions uniform() const;

  /// An expression of exactly this type.
  std::string of(Type type) const;

  /// What `$word` stands for in a rule for `type`.
  std::string part(std::string_view word, Type type) const;

  /// A variable, or a value of a row, a table or a field. With a `counter`, the last index is drawn
  /// from that variable, and increments it.
  std::string access(const Symbol& symbol, std::string_view counter = {}) const;

  /// An index within `axis`, from `counter` if there is one.
  std::string index(const Axis& axis, std::string_view counter = {}) const;

 private:
  Expressions operands() const;
  std::string apply(std::string_view rule, Type type) const;
  std::string leaf(Type type) const;
  std::string table_value(const Symbol& table, std::string_view counter) const;
  std::string neighbour(const Symbol& field, std::string_view counter) const;

  Random& random_;
  const Scope& scope_;
  bool reproducible_;
  bool uniform_ = false;
  int depth_ = 2;  ///< How many more rules may nest. Below 0, indices are literals.
};

}  // namespace scfree::generator
