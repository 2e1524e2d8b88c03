#include "analysis/updates.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace scfree::translate {
namespace {

/// Looks for the forms of an update of one place.
class Matcher {
 public:
  explicit Matcher(const Statement& store)
      : stored_(store.value),
        update_{.place = store.target, .value = {}, .sites = {store.target->site}} {}

  std::optional<Update> assignment() {
    if (stored_->op == Op::constant) return found(Combiner::mark, stored_);
    // The store's own conversion, unless it rounds a fraction away each time.
    Expr value = stored_;
    if (value->op == Op::convert) value = value->operands[0];
    if (is_floating(value->type) != is_floating(update_.place->type)) return std::nullopt;
    switch (value->op) {
      case Op::add:
      case Op::subtract:
        return found(Combiner::sum, others(value, Op::add));
      case Op::multiply:
        return found(Combiner::product, others(value, value->op));
      case Op::bit_and:
        return found(Combiner::bit_and, others(value, value->op));
      case Op::bit_or:
        return found(Combiner::bit_or, others(value, value->op));
      case Op::bit_xor:
        return found(Combiner::bit_xor, others(value, value->op));
      case Op::logical_and:
        return logical(Combiner::all, value);
      case Op::logical_or:
        return logical(Combiner::any, value);
      case Op::not_equal:
        return boolean_or(value);
      case Op::call:
        return library_call(value);
      case Op::choose:
        return extreme_choice(value);
      default:
        return std::nullopt;
    }
  }

  /// `if (others && value < place) place = value`
  std::optional<Update> guarded(Expr test) {
    if (test->op == Op::logical_and) {
      update_.condition = test->operands[0];
      test = test->operands[1];
    }
    return extreme(test, stored_, true);
  }

 private:
  /// Whether `value` is the place's, and if so notes the load.
  bool takes_own(const Expr& value) {
    const Expr inner = unwidened(value);
    if (!same(inner, update_.place)) return false;
    update_.sites.push_back(inner->site);
    return true;
  }

  std::optional<Update> found(Combiner combiner, const Expr& value) {
    if (!value) return std::nullopt;
    update_.combiner = combiner;
    update_.value = value;
    return update_;
  }

  /// The operands of a chain of `op`, or of + and -, but for the place itself; null without that.
  Expr others(const Expr& chain, Op op) {
    const auto links = [&](const Expr& e) {
      return e->op == op || (op == Op::add && e->op == Op::subtract);
    };
    // Integers that wrap to the place's width are the same in any type that is at least as wide.
    const auto is_own = [&](const Expr& e) {
      const bool wraps =
          e->op == Op::convert && !is_floating(e->type) && !is_floating(update_.place->type);
      return takes_own(wraps && bytes_of(e->type) >= bytes_of(update_.place->type) ? e->operands[0]
                                                                                   : e);
    };
    const Expr& left = chain->operands[0];
    const Expr& right = chain->operands[1];
    if (is_own(left)) return chain->op == Op::subtract ? unary(Op::negate, right) : right;
    if (chain->op != Op::subtract && is_own(right)) return left;
    if (const Expr rest = links(left) ? others(left, op) : nullptr)
      return binary(chain->op, rest, right);
    return nullptr;
  }

  std::optional<Update> logical(Combiner combiner, const Expr& value) {
    for (const int side : {0, 1}) {
      const Expr& own = value->operands[side];
      const Expr& other = value->operands[1 - side];
      // The source may have stopped evaluating `other` by the time that it would trap.
      if (own->op == Op::not_equal && integer_in(own->operands[1]) == 0 &&
          !has_node(other, may_trap) && takes_own(own->operands[0]))
        return found(combiner, other);
    }
    return std::nullopt;
  }

  /// `|=` on a `bool`.
  std::optional<Update> boolean_or(const Expr& test) {
    const Expr& bits = test->operands[0];
    if (integer_in(test->operands[1]) != 0 || bits->op != Op::bit_or ||
        !takes_own(bits->operands[0]))
      return std::nullopt;
    return found(Combiner::any, convert(bits->operands[1], Type::truth));
  }

  std::optional<Update> library_call(const Expr& value) {
    if (value->name == "fma" && takes_own(value->operands[2]))
      return found(Combiner::sum, binary(Op::multiply, value->operands[0], value->operands[1]));
    if (value->name != "fmin" && value->name != "fmax") return std::nullopt;
    update_.replaces_nan = true;
    const Combiner combiner = value->name == "fmin" ? Combiner::min : Combiner::max;
    if (takes_own(value->operands[0])) return found(combiner, unwidened(value->operands[1]));
    if (takes_own(value->operands[1])) return found(combiner, unwidened(value->operands[0]));
    return std::nullopt;
  }

  std::optional<Update> extreme_choice(const Expr& value) {
    const Expr& test = value->operands[0];
    if (takes_own(value->operands[2])) return extreme(test, value->operands[1], true);
    if (takes_own(value->operands[1])) return extreme(test, value->operands[2], false);
    return std::nullopt;
  }

  /// The place becomes `chosen` if `test` is `when`.
  std::optional<Update> extreme(const Expr& test, const Expr& chosen, bool when) {
    if (test->op < Op::less || test->op > Op::greater_equal) return std::nullopt;
    const bool own_is_right = takes_own(test->operands[1]);
    if (!own_is_right && !takes_own(test->operands[0])) return std::nullopt;
    const Expr value = unwidened(test->operands[own_is_right ? 0 : 1]);
    const Type stored = update_.place->type;
    // Rounding keeps the order of values, but wrapping does not.
    const bool rounds = is_floating(stored) && is_floating(test->operands[0]->type);
    const bool is_chosen = same(unwidened(chosen), value) || same(chosen, convert(value, stored));
    if (!is_chosen || !(rounds || fits(value, stored))) return std::nullopt;
    if (!when && is_floating(stored)) {
      update_.replaces_nan = true;
      update_.takes_nan = is_floating(value->type);
    }
    const bool is_less = test->op == Op::less || test->op == Op::less_equal;
    return found((is_less == own_is_right) == when ? Combiner::min : Combiner::max, value);
  }

  static bool fits(const Expr& value, Type type) {
    const auto known = integer_in(value);
    return holds(type, value->type) || (known && integer_in(convert(value, type)) == known);
  }

  Expr stored_;
  Update update_;
};

bool is_store(const Statement& statement) {
  return statement.kind == Kind::assign && statement.target->op == Op::load;
}

}  // namespace

std::string_view name_of(Combiner combiner) {
  return std::array{"sum",        "product",     "min", "max", "bitwise and",
                    "bitwise or", "bitwise xor", "or",  "and", "constant store"}
      .at(static_cast<std::size_t>(combiner));
}

std::optional<Update> as_update(const Statement& statement) {
  if (is_store(statement)) return Matcher(statement).assignment();
  if (statement.kind != Kind::branch || !statement.otherwise.empty() ||
      statement.body.size() != 1 || !is_store(statement.body[0]))
    return std::nullopt;
  return Matcher(statement.body[0]).guarded(statement.condition);
}

}  // namespace scfree::translate
