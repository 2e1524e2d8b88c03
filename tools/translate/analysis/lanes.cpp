#include "analysis/lanes.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace scfree::translate {
namespace {

/// One that lanes hold in registers or on the stack, and that is not checked.
bool is_local_load(const Node& node) {
  return node.op == Op::load && (!node.array->is_outer || node.array->is_row);
}

/// One that fails the loop if its index is out of range.
bool is_checked_load(const Node& node) {
  return node.op == Op::load && node.array->is_table && !node.array->has_valid_indices;
}

/// Whether it could go wrong where the source would not have evaluated it.
bool is_hazard(const Node& node) {
  return may_trap(node) ||
         (is_local_load(node) && !node.array->is_row && !integer_in(node.operands[0]));
}

/// Finds what varies, and what keeps a function off lanes. A *depth* counts the branches around a
/// statement whose conditions vary.
class Survey {
 public:
  explicit Survey(const Plan& plan) : varying_{plan.element} {
    for (const Argument& argument : plan.arguments) {
      const bool has_rows = argument.columns != nullptr;
      if (has_rows) varying_.insert(argument.parameter);
    }
    for (std::size_t known = 0; known < varying_.size();) {
      known = varying_.size();
      walk(plan.loop.body, 0, 0);
    }
  }

  const SymbolSet& varying() const { return varying_; }
  const std::string& obstacle() const { return obstacle_; }
  int depth_of(const Symbol* symbol) const {
    return depths_.contains(symbol) ? depths_.at(symbol) : 0;
  }

 private:
  bool varies(const Expr& value) const { return uses_any(value, varying_); }

  void walk(const Block& block, int depth, int loop_depth) {
    for (const Statement& statement : block) {
      for_each_operand(statement, [&](const Expr& operand) { check(operand, statement); });
      if (statement.kind == Kind::assign) {
        check(statement.target, statement);
        const Symbol* target = symbol_of(*statement.target);
        if (statement.declares) depths_[target] = depth;
        if (varies(statement.value) || depth > depth_of(target)) varying_.insert(target);
      }
      const bool has_varying_test =
          varies(statement.condition) ||
          (statement.kind == Kind::count && (varies(statement.value) || varies(statement.end)));
      if ((statement.is_loop() && has_varying_test) ||
          (statement.kind == Kind::leave && depth > loop_depth))
        stop(statement, "a loop's length differs by element");
      const int inner = depth + (has_varying_test ? 1 : 0);
      walk(statement.body, inner, statement.is_loop() ? inner : loop_depth);
      walk(statement.otherwise, inner, loop_depth);
    }
  }

  void check(const Expr& value, const Statement& statement) {
    for_each_node(value, [&](const Expr& node) {
      if (is_local_load(*node) && varies(node->operands[0]))
        stop(statement, "a local array's index differs by element");
      if (node->op != Op::choose && node->op != Op::logical_and && node->op != Op::logical_or)
        return;
      // Lanes evaluate both arms. Their own division cannot trap.
      const auto is_unsafe = [&](const Node& inner) {
        return is_hazard(inner) &&
               !(may_trap(inner) &&
                 std::ranges::any_of(inner.operands, [&](const Expr& e) { return varies(e); }));
      };
      if (varies(node) && std::any_of(node->operands.begin() + 1, node->operands.end(),
                                      [&](const Expr& arm) { return has_node(arm, is_unsafe); }))
        stop(statement, "an arm of a choice divides integers or indexes a local array");
    });
  }

  void stop(const Statement& statement, std::string_view reason) {
    if (obstacle_.empty()) obstacle_ = fmt::format("{} at line {}", reason, statement.origin.line);
  }

  SymbolSet varying_;
  std::map<const Symbol*, int> depths_;  // Of declarations.
  std::string obstacle_;
};

class Masker {
 public:
  Masker(const Survey& survey, SymbolSet& varying, Symbols& symbols)
      : survey_(&survey), varying_(&varying), symbols_(&symbols) {}

  /// `block`, with effects only in the lanes of `mask`, which is null for all.
  Block masked(Block block, const Expr& mask, int depth) {
    Block result;
    for (Statement& statement : block) {
      if (mask) mask_loads(statement, mask);
      if (statement.kind == Kind::branch && uses_any(statement.condition, *varying_)) {
        append(result, flattened(std::move(statement), mask, depth));
        continue;
      }
      if (statement.kind == Kind::assign && depth > survey_->depth_of(symbol_of(*statement.target)))
        statement.value = choose(mask, statement.value, statement.target);
      if (statement.kind == Kind::emit) statement.condition = mask;
      statement.body = masked(std::move(statement.body), mask, depth);
      statement.otherwise = masked(std::move(statement.otherwise), mask, depth);
      result.push_back(std::move(statement));
    }
    return result;
  }

 private:
  /// A load whose index is the same in all lanes stays as it is, since its arm needs a lane.
  void mask_loads(Statement& statement, const Expr& mask) const {
    for (Expr* part : {&statement.target, &statement.value, &statement.condition, &statement.end}) {
      *part = rewritten(*part, [&](const Expr& node) -> Expr {
        if (!is_checked_load(*node) || !uses_any(node, *varying_)) return node;
        auto masked = std::make_shared<Node>(*node);
        masked->operands.push_back(mask);
        return masked;
      });
    }
  }

  Block flattened(Statement test, const Expr& mask, int depth) {
    Block result;
    const auto name = [&](const char* word, Expr condition) {
      const bool is_wide =
          is_comparison(condition->op) && bytes_of(condition->operands[0]->type) == 8;
      const Variable* variable = symbols_->variable(word, is_wide ? Type::i64 : Type::i32);
      varying_->insert(variable);
      if (mask) condition = binary(Op::logical_and, mask, condition);
      result.push_back(assign(test.origin, read(variable), condition));
      result.back().declares = true;
      return read(variable);
    };
    const Expr taken = name("taken", test.condition);
    const Expr passed =
        test.otherwise.empty() ? nullptr : name("passed", unary(Op::logical_not, taken));
    append(result, arm(std::move(test.body), taken, depth + 1));
    append(result, arm(std::move(test.otherwise), passed, depth + 1));
    return result;
  }

  /// An arm that is costly, or unsafe where the source would not have run it, needs a lane.
  Block arm(Block block, const Expr& mask, int depth) {
    const bool needs_lane = has_statement(block, [](const Statement& statement) {
      bool found = statement.is_loop() || statement.kind == Kind::emit ||
                   has_node(statement.target, is_hazard);
      for_each_operand(statement, [&](const Expr& operand) {
        found = found || has_node(operand, [](const Node& n) {
                  return is_hazard(n) || is_checked_load(n) || n.op == Op::call;
                });
      });
      return found;
    });
    block = masked(std::move(block), mask, depth);
    if (!needs_lane) return block;
    const Expr any = std::make_shared<const Node>(
        Node{.op = Op::call, .type = Type::truth, .operands = {mask}, .name = "any_lane"});
    const Origin origin = block.front().origin;
    return {branch(origin, any, std::move(block))};
  }

  const Survey* survey_;
  SymbolSet* varying_;
  Symbols* symbols_;
};

}  // namespace

void put_on_lanes(Plan& plan, Symbols& symbols) {
  const Survey survey(plan);
  plan.why_no_lanes = survey.obstacle();
  if (!plan.why_no_lanes.empty()) return;
  plan.varying = survey.varying();
  plan.loop.body =
      Masker(survey, plan.varying, symbols).masked(std::move(plan.loop.body), nullptr, 0);
}

}  // namespace scfree::translate
