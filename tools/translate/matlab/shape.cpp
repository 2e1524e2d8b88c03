#include "matlab/shape.hpp"

#include "emit/printer.hpp"

namespace scfree::translate::matlab {

Shape Shape::with(int axis, const Size& size) const {
  Shape changed = *this;
  changed[axis] = size;
  return changed;
}

Size Sizes::symbol(std::string name, std::string value, bool is_firm, Type type) {
  Variable* variable = symbols_->variable(std::move(name), type);
  variable->is_outer = true;
  variable->value = std::move(value);
  if (is_firm) firm_.insert(variable);
  return Size::of(variable);
}

bool Sizes::is_firm(const Size& size) const {
  return size.has_only([&](const Variable* variable) { return firm_.contains(variable); });
}

bool Sizes::differ(const Size& a, const Size& b) const {
  if (a == b) return false;
  if (has_split(a) != has_split(b) && is_firm(a) && is_firm(b)) return true;
  return is_firm(a) && is_firm(b) && a.constant().has_value() == b.constant().has_value();
}

std::string Sizes::text(const Size& size) const { return plain_text(expression(size)); }

std::string Sizes::text(const Shape& shape) const {
  const auto side = [&](const Size& size) {
    return size.terms().size() > 1 ? "(" + text(size) + ")" : text(size);
  };
  return side(shape.rows) + " x " + side(shape.columns) +
         (shape.pages == 1 ? "" : " x " + side(shape.pages));
}

std::string Sizes::host(const Size& size) const {
  const bool is_narrow =
      size.has_only([](const Variable* variable) { return variable->type == Type::i32; });
  return host_text(expression(size, is_narrow ? Type::i32 : Type::i64));
}

double Sizes::estimate(const Size& size) const {
  constexpr double rows = 1e6;
  constexpr double other = 32;
  double sum = 0;
  for (const auto& [monomial, coefficient] : size.terms()) {
    auto term = static_cast<double>(coefficient);
    for (const Variable* variable : monomial) term *= Size::of(variable) == split ? rows : other;
    sum += term;
  }
  return std::max(sum, 1.0);
}

}  // namespace scfree::translate::matlab
