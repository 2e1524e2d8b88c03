#include "analysis/polynomial.hpp"

#include <algorithm>
#include <iterator>

namespace scfree::translate {

bool Polynomial::Order::operator()(const Monomial& a, const Monomial& b) const {
  if (a.size() != b.size()) return a.size() > b.size();
  return std::ranges::lexicographical_compare(a, b, ById{});
}

Polynomial::Polynomial(std::int64_t constant) { add({}, constant); }

Polynomial Polynomial::of(const Variable* variable) {
  Polynomial result;
  result.add({variable}, 1);
  return result;
}

void Polynomial::add(const Monomial& monomial, std::int64_t coefficient) {
  constexpr std::int64_t largest = std::int64_t{1} << 60;
  constexpr std::size_t max_terms = 256;
  constexpr std::size_t highest_degree = 16;
  if (coefficient > largest || coefficient < -largest || monomial.size() > highest_degree ||
      terms_.size() > max_terms)
    throw std::overflow_error("an index is too large to analyse");
  const std::int64_t sum = terms_[monomial] += coefficient;
  if (sum > largest || sum < -largest)
    throw std::overflow_error("an index is too large to analyse");
  if (sum == 0) terms_.erase(monomial);
}

Polynomial operator+(Polynomial a, const Polynomial& b) {
  for (const auto& [monomial, coefficient] : b.terms_) a.add(monomial, coefficient);
  return a;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  Polynomial product;
  for (const auto& [left, x] : a.terms_) {
    for (const auto& [right, y] : b.terms_) {
      Polynomial::Monomial both;
      std::ranges::merge(left, right, std::back_inserter(both), ById{});
      std::int64_t coefficient = 0;
      product.add(both, __builtin_mul_overflow(x, y, &coefficient) ? INT64_MAX : coefficient);
    }
  }
  return product;
}

std::optional<std::int64_t> Polynomial::constant() const {
  if (terms_.empty()) return 0;
  if (!terms_.begin()->first.empty()) return std::nullopt;
  return terms_.begin()->second;
}

bool Polynomial::has_only(const std::function<bool(const Variable*)>& test) const {
  return std::ranges::all_of(
      terms_, [&](const auto& term) { return std::ranges::all_of(term.first, test); });
}

bool Polynomial::has(const Variable* variable) const {
  return !has_only([&](const Variable* other) { return other != variable; });
}

std::optional<Polynomial> Polynomial::slope(const Variable* variable) const {
  Polynomial factor;
  for (const auto& [monomial, coefficient] : terms_) {
    Monomial others = monomial;
    const std::size_t power = std::erase(others, variable);
    if (power > 1) return std::nullopt;
    if (power == 1) factor.add(others, coefficient);
  }
  return factor;
}

Polynomial Polynomial::at(const Variable* variable, const Polynomial& value) const {
  Polynomial sum;
  for (const auto& [monomial, coefficient] : terms_) {
    Polynomial term = coefficient;
    for (const Variable* factor : monomial) term = term * (factor == variable ? value : of(factor));
    sum = sum + term;
  }
  return sum;
}

std::optional<Polynomial> Polynomial::over(std::int64_t divisor) const {
  Polynomial quotient;
  for (const auto& [monomial, coefficient] : terms_) {
    if (coefficient % divisor != 0) return std::nullopt;
    quotient.add(monomial, coefficient / divisor);
  }
  return quotient;
}

}  // namespace scfree::translate
