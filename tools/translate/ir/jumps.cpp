#include "ir/jumps.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace scfree::translate {
namespace {

class JumpRemover {
 public:
  JumpRemover(int label, Symbols& symbols)
      : label_(label), done_(read(symbols.hidden("done", Type::i32))) {}

  Block run(Block block) {
    if (!jumps(block)) return block;
    Block result{assign(block.front().origin, done_, integer(0))};
    append(result, restructured(std::move(block)));
    return result;
  }

 private:
  bool jumps(const Block& block) const {
    return has_statement(block, [&](const Statement& statement) { return is_own(statement); });
  }
  bool is_own(const Statement& statement) const {
    return statement.kind == Kind::jump && statement.step == label_;
  }

  /// What follows a jump moves into the arm that does not jump, or else behind a test of `done_`.
  Block restructured(Block block) {
    const auto found = std::ranges::find_if(block, [&](const Statement& statement) {
      return is_own(statement) || jumps(statement.body) || jumps(statement.otherwise);
    });
    if (found == block.end()) return block;
    Block rest(std::make_move_iterator(found + 1), std::make_move_iterator(block.end()));
    block.erase(found + 1, block.end());
    Statement& last = block.back();
    if (is_own(last)) {
      last = assign(last.origin, done_, integer(1));
      return block;
    }
    if (last.is_loop()) {
      last.body = leaving_loops(std::move(last.body));
    } else {
      if (always_jumps(last.body)) append(last.otherwise, std::exchange(rest, {}));
      if (always_jumps(last.otherwise)) append(last.body, std::exchange(rest, {}));
      last.body = restructured(std::move(last.body));
      last.otherwise = restructured(std::move(last.otherwise));
    }
    if (!rest.empty())
      block.push_back(
          branch(last.origin, unary(Op::logical_not, done_), restructured(std::move(rest))));
    return block;
  }

  Block leaving_loops(Block block) {
    Block result;
    for (Statement& statement : block) {
      const Statement leave{.kind = Kind::leave, .origin = statement.origin};
      if (is_own(statement)) {
        append(result, {assign(leave.origin, done_, integer(1)), leave});
        break;
      }
      const bool must_follow = statement.is_loop() && jumps(statement.body);
      statement.body = leaving_loops(std::move(statement.body));
      statement.otherwise = leaving_loops(std::move(statement.otherwise));
      result.push_back(std::move(statement));
      if (must_follow) result.push_back(branch(leave.origin, done_, {leave}));
    }
    return result;
  }

  int label_;
  Expr done_;  ///< Where nothing reads it, it is later removed as dead code.
};

}  // namespace

bool always_jumps(const Block& block) {
  return std::ranges::any_of(block, [](const Statement& statement) {
    return statement.kind == Kind::jump || statement.kind == Kind::leave ||
           (statement.kind == Kind::branch && always_jumps(statement.body) &&
            always_jumps(statement.otherwise));
  });
}

Block without_jumps(Block block, int label, Symbols& symbols) {
  return JumpRemover(label, symbols).run(std::move(block));
}

}  // namespace scfree::translate
