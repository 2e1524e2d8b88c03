#include "emit/totals.hpp"

#include <fmt/format.h>

#include "emit/printer.hpp"

namespace scfree::translate {
namespace {

std::string literal(const Expr& value) {
  return Printer(Printer::Language::host).expression(value);
}

Expr greatest_of(Type type) {
  if (is_floating(type)) return real(std::numeric_limits<double>::infinity(), type);
  return integer(
      is_unsigned(type) ? -1 : static_cast<std::int64_t>(~0UL >> (65 - 8 * bytes_of(type))), type);
}

Expr least_of(Type type) {
  return unary(is_floating(type) ? Op::negate : Op::bit_not, greatest_of(type));
}

class Speller {
 public:
  explicit Speller(const Argument& totals)
      : update_(&totals.update), stored_(totals.stored), type_(totals.parameter->type) {}

  TotalsText text() const {
    switch (update_->combiner) {
      case Combiner::sum:
        return sum();
      case Combiner::product:
        return operation("Product", "*", 1);
      case Combiner::bit_and:
        return operation("BitAnd", "&", -1);
      case Combiner::bit_or:
        return operation("BitOr", "|", 0);
      case Combiner::bit_xor:
        return operation("BitXor", "^", 0);
      case Combiner::min:
        return with("Min", greatest_of(type_), extreme('<'));
      case Combiner::max:
        return with("Max", least_of(type_), extreme('>'));
      case Combiner::any:
        return with("Max", integer(-1), "earlier != 0 || combined != 0");
      case Combiner::all:
        return with("Min", integer(2), "earlier != 0 && combined != 0");
      case Combiner::mark:
        break;
    }
    const std::string mark = literal(update_->value);
    return {"Max<int>", "0",
            update_->replaces_nan
                ? fmt::format(
                      "[](auto earlier, int) {{ return earlier != earlier ? {} : earlier; }}", mark)
                : fmt::format("[](auto, int) {{ return {}; }}", mark)};
  }

 private:
  TotalsText with(std::string_view kind, const Expr& identity, std::string_view merged) const {
    return {fmt::format("{}<{}>", kind, name_of(type_)), literal(identity),
            fmt::format("[]({} earlier, {} combined) {{ return {}; }}", name_of(stored_),
                        name_of(identity->type), merged)};
  }

  TotalsText sum() const {
    if (is_floating(type_)) return with("Sum", integer(0, Type::f64), "earlier + combined");
    return with("Sum", integer(0, is_unsigned(type_) ? Type::u64 : Type::i64),
                "0UL + earlier + combined");
  }

  std::string extreme(char order) const {
    return fmt::format("combined {} earlier{} ? combined : earlier", order,
                       update_->replaces_nan ? " || earlier != earlier" : "");
  }

  TotalsText operation(std::string_view kind, std::string_view symbol, int neutral) const {
    const std::string name =
        fmt::format("Scfree{}{}{}", kind, is_floating(type_) ? "F" : "U", 8 * bytes_of(type_));
    TotalsText text =
        with(kind, integer(neutral, type_), fmt::format("earlier {} combined", symbol));
    text.parameter = fmt::format("Reduce<{}>", name);
    text.operation = fmt::format("SCFREE_OPERATION({}, {}, {}, {{ return a {} b; }});\n", name,
                                 name_of(type_), text.identity, symbol);
    return text;
  }

  const Update* update_;
  Type stored_;
  Type type_;
};

}  // namespace

TotalsText text_of_totals(const Argument& totals) { return Speller(totals).text(); }

}  // namespace scfree::translate
