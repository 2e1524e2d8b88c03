#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <vector>

#include "ir/expression.hpp"

namespace scfree::translate {

/// A polynomial in integer variables: what is known of an index. Arithmetic that would make it too
/// large throws `std::overflow_error`.
class Polynomial {
 public:
  /// Variables by their ids, with repeats.
  using Monomial = std::vector<const Variable*>;
  struct Order {
    bool operator()(const Monomial& a, const Monomial& b) const;
  };
  using Terms = std::map<Monomial, std::int64_t, Order>;

  Polynomial(std::int64_t constant = 0);
  static Polynomial of(const Variable* variable);

  friend Polynomial operator+(Polynomial a, const Polynomial& b);
  friend Polynomial operator-(const Polynomial& a, const Polynomial& b) { return a + b * -1; }
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
  bool operator==(const Polynomial&) const = default;

  /// Those of the highest degree first; none has the coefficient 0.
  const Terms& terms() const { return terms_; }
  std::optional<std::int64_t> constant() const;
  bool has_only(const std::function<bool(const Variable*)>& test) const;
  bool has(const Variable* variable) const;

  /// The factor of `variable`, unless it has a higher power.
  std::optional<Polynomial> slope(const Variable* variable) const;
  Polynomial at(const Variable* variable, const Polynomial& value) const;
  /// Unless that leaves a remainder.
  std::optional<Polynomial> over(std::int64_t divisor) const;

 private:
  void add(const Monomial& monomial, std::int64_t coefficient);

  Terms terms_;
};

}  // namespace scfree::translate
