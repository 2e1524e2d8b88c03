#include "analysis/guards.hpp"

#include <algorithm>

namespace scfree::translate {
namespace {

class AccessGuard {
 public:
  AccessGuard(const Check& check, Symbols& symbols) : check_(&check), symbols_(&symbols) {}

  Block guarded(Block block) {
    Block result;
    for (Statement& statement : block) {
      origin_ = statement.origin;
      Block before;
      for (Expr* part : {&statement.value, &statement.end, &statement.condition, &statement.target})
        *part = sequenced(*part, before);
      statement.body = guarded(std::move(statement.body));
      statement.otherwise = guarded(std::move(statement.otherwise));
      if (statement.kind == Kind::repeat && !before.empty()) {
        before.push_back(branch(statement.origin, unary(Op::logical_not, statement.condition),
                                {{.kind = Kind::leave, .origin = statement.origin}}));
        statement.condition = integer(1, Type::truth);
        statement.body.insert(statement.body.begin(), before.begin(), before.end());
      } else {
        append(result, std::move(before));
      }
      result.push_back(std::move(statement));
    }
    return result;
  }

 private:
  bool has_check(const Expr& value) const {
    bool found = false;
    for_each_node(value, [&](const Expr& node) {
      found = found || (node->op == Op::load && !(*check_)(node, origin_).empty());
    });
    return found;
  }

  /// What is left of `value` after the statements that this adds to `before`.
  Expr sequenced(const Expr& value, Block& before) {
    if (!has_check(value)) return value;
    const bool is_lazy =
        value->op == Op::choose || value->op == Op::logical_and || value->op == Op::logical_or;
    if (is_lazy && std::any_of(value->operands.begin() + 1, value->operands.end(),
                               [&](const Expr& arm) { return has_check(arm); }))
      return branched(*value, before);
    auto rest = std::make_shared<Node>(*value);
    for (Expr& operand : rest->operands) operand = sequenced(operand, before);
    if (value->op == Op::load) append(before, (*check_)(value, origin_));
    return rest;
  }

  Expr branched(const Node& choice, Block& before) {
    const Expr result = read(symbols_->hidden("chosen", promoted(choice.type)));
    const auto arm = [&](const Expr& value) {
      Block block;
      const Expr rest = sequenced(value, block);
      block.push_back(assign(origin_, result, rest));
      return block;
    };
    const Expr condition = sequenced(choice.operands[0], before);
    Block yes = arm(choice.op == Op::logical_or ? integer(1) : choice.operands[1]);
    Block no = arm(choice.op == Op::logical_and ? integer(0) : choice.operands.back());
    before.push_back(branch(origin_, condition, std::move(yes), std::move(no)));
    return convert(result, choice.type);
  }

  const Check* check_;
  Symbols* symbols_;
  Origin origin_;
};

}  // namespace

void guard_accesses(Block& body, const Check& check, Symbols& symbols) {
  body = AccessGuard(check, symbols).guarded(std::move(body));
}

}  // namespace scfree::translate
