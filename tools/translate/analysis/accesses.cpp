#include "analysis/accesses.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "analysis/scalars.hpp"

namespace scfree::translate {
namespace {

/// Runs one iteration of the main loop on polynomials.
class Walker {
 public:
  explicit Walker(Algebra& algebra) : algebra_(&algebra) {}

  ArrayUses run(const Loop& loop) {
    const Polynomial first = algebra_->polynomial_of(loop.first);
    const Polynomial last = loop.step == 1
                                ? algebra_->polynomial_of(loop.end) - 1
                                : first + (algebra_->polynomial_of(loop.count()) - 1) * loop.step;
    loops_.push_back({loop.index, first, last});
    State state{.known = {{loop.index, Polynomial::of(loop.index)}}};
    walk(loop.body, state);
    for (auto& [array, use] : uses_) use.written = state.written[array];
    return std::move(uses_);
  }

 private:
  struct State {
    KnownValues known;
    std::map<const Array*, std::vector<Interval>, ById> written{};
    bool is_certain = true;
  };

  void walk(const Block& block, State& state) {
    for (const Statement& statement : block) {
      if (statement.kind == Kind::repeat) {
        walk_repeat(statement, state);
        continue;
      }
      for_each_operand(statement, [&](const Expr& e) { note_reads(e, statement, state); });
      if (statement.kind == Kind::assign) walk_assign(statement, state);
      if (statement.kind == Kind::branch) walk_branch(statement, state);
      if (statement.kind == Kind::count) walk_count(statement, state);
    }
  }

  void walk_assign(const Statement& statement, State& state) {
    const Expr& target = statement.target;
    if (target->op == Op::load) {
      note(target, statement, state, true);
    } else if (!is_floating(target->type)) {
      state.known[target->variable] = algebra_->polynomial_of(statement.value, state.known);
    }
  }

  void walk_branch(const Statement& statement, State& state) {
    State yes = state;
    yes.is_certain = false;
    State no = yes;
    walk(statement.body, yes);
    walk(statement.otherwise, no);
    forget(statement, state);
    for (const auto& [variable, value] : yes.known) {
      if (no.known.contains(variable) && no.known.at(variable) == value)
        state.known[variable] = value;
    }
    for (const auto& [array, intervals] : yes.written) {
      for (const Interval& interval : intervals) {
        if (is_covered(interval, no.written[array], loops_, *algebra_))
          cover(state, array, interval);
      }
    }
  }

  void walk_repeat(const Statement& statement, State& state) {
    forget(statement, state);
    State inside = state;
    inside.is_certain = false;
    note_reads(statement.condition, statement, inside);
    walk(statement.body, inside);
  }

  void walk_count(const Statement& loop, State& state) {
    const Variable* index = loop.target->variable;
    const Polynomial start = algebra_->polynomial_of(loop.value, state.known);
    const Polynomial end = algebra_->polynomial_of(loop.end, state.known);
    const IndexRange range =
        loop.step > 0 ? IndexRange{index, start, end - 1} : IndexRange{index, end + 1, start};
    const bool is_whole = std::abs(loop.step) == 1 && !may_leave(loop.body);
    const KnownValues before = state.known;
    forget(loop, state);
    State inside = state;
    forget(loop, inside);
    inside.known[index] = Polynomial::of(index);
    inside.is_certain = state.is_certain && is_whole && algebra_->is_invariant(start) &&
                        algebra_->is_invariant(end);
    const SymbolSet changed = symbols_written(loop.body);
    for (const auto& [variable, value] : before) {
      if (loop.step != 1 || !changed.contains(variable)) continue;
      const Expr increment = increment_of(loop.body, variable, *algebra_);
      if (!increment) continue;
      const Polynomial each = algebra_->polynomial_of(increment);
      inside.known[variable] = value + each * (Polynomial::of(index) - start);
      if (algebra_->proves(end - start, loops_))
        state.known[variable] = value + each * (end - start);
    }
    loops_.push_back(range);
    walk(loop.body, inside);
    loops_.pop_back();
    if (is_whole) cover_sweep(inside, range, state);
  }

  /// An interval that moves on by its own width in each iteration sweeps out a longer one.
  void cover_sweep(const State& inside, const IndexRange& range, State& state) {
    const auto outlasts = [&](const Variable* variable) {
      return variable == range.index || algebra_->is_invariant(Polynomial::of(variable)) ||
             std::ranges::count(loops_, variable, &IndexRange::index) > 0;
    };
    for (const auto& [array, intervals] : inside.written) {
      for (const auto& [begin, end] : intervals) {
        const Polynomial width = end - begin;
        if (!begin.has_only(outlasts) || begin.slope(range.index) != width ||
            !algebra_->proves(width))
          continue;
        cover(state, array, {begin.at(range.index, range.first), end.at(range.index, range.last)});
      }
    }
  }

  /// Gives new unknown values to the variables that `statement` may assign.
  void forget(const Statement& statement, State& state) {
    for (const Block* block : {&statement.body, &statement.otherwise}) {
      for_each_statement(*block, [&](const Statement& inner) {
        if (inner.target && inner.target->variable != nullptr)
          state.known[inner.target->variable] = algebra_->unknown();
      });
    }
  }

  void cover(State& state, const Array* array, Interval interval) {
    std::vector<Interval>& intervals = state.written[array];
    const auto is_sound = [&](const Interval& one) {
      return algebra_->proves(one.end - one.begin, loops_);
    };
    for (auto next = intervals.begin(); next != intervals.end();) {
      const bool follows = next->end == interval.begin;
      if ((follows || next->begin == interval.end) && is_sound(*next) && is_sound(interval)) {
        interval =
            follows ? Interval{next->begin, interval.end} : Interval{interval.begin, next->end};
        intervals.erase(next);
        next = intervals.begin();
      } else {
        ++next;
      }
    }
    intervals.push_back(interval);
  }

  void note_reads(const Expr& value, const Statement& statement, State& state) {
    const bool was_certain = state.is_certain;
    for (const Expr& operand : value->operands) {
      note_reads(operand, statement, state);
      if (value->op == Op::choose || value->op == Op::logical_and || value->op == Op::logical_or)
        state.is_certain = false;
    }
    state.is_certain = was_certain;
    if (value->op == Op::load) note(value, statement, state, false);
  }

  void note(const Expr& place, const Statement& statement, State& state, bool writes) {
    const Array* array = place->array;
    if (!array->is_outer) return;
    const int size = bytes_of(place->type);
    const Polynomial offset = algebra_->polynomial_of(place->operands[0], state.known) * size;
    const Interval bytes{offset, offset + size};
    const auto is_written = [&](const Interval& part) {
      return is_covered(part, state.written[array], loops_, *algebra_);
    };
    const bool is_fresh = is_written(bytes) ||
                          (array->bytes && is_written({0, algebra_->polynomial_of(array->bytes)}));
    uses_[array].accesses.push_back(
        {place, statement.origin, writes, offset, loops_, state.is_certain, is_fresh});
    if (writes && !is_fresh) cover(state, array, bytes);
  }

  Algebra* algebra_;
  std::vector<IndexRange> loops_;
  ArrayUses uses_;
};

/// Whether the offsets differ modulo whatever divides all their variable terms.
bool differ_in_residue(const Access& a, const Access& b) {
  std::int64_t modulus = 0;
  std::int64_t gap = 0;
  for (const Access* access : {&a, &b}) {
    for (const auto& [monomial, coefficient] : access->offset.terms()) {
      if (!monomial.empty()) modulus = std::gcd(modulus, coefficient);
      if (monomial.empty()) gap += access == &a ? -coefficient : coefficient;
    }
  }
  if (modulus == 0) return false;
  gap = (gap % modulus + modulus) % modulus;
  return gap >= a.size() && modulus - gap >= b.size();
}

bool lies_below(const Access& a, const Access& b, Algebra& algebra) {
  const auto top = algebra.greatest(a.offset, a.loops);
  const auto bottom = algebra.least(b.offset, b.loops);
  return top && bottom && algebra.is_invariant(*top) && algebra.is_invariant(*bottom) &&
         algebra.proves(*bottom - *top - a.size());
}

}  // namespace

ArrayUses find_accesses(Loop& loop, Algebra& algebra) {
  int sites = 0;
  rewrite(loop.body, [&](const Expr& node) -> Expr {
    if (node->op != Op::load) return node;
    auto numbered = std::make_shared<Node>(*node);
    numbered->site = ++sites;
    return numbered;
  });
  return Walker(algebra).run(loop);
}

bool is_covered(const Interval& part, std::span<const Interval> intervals,
                std::span<const IndexRange> loops, Algebra& algebra) {
  return std::ranges::any_of(intervals, [&](const Interval& whole) {
    return algebra.proves_all({part.begin - whole.begin, whole.end - part.end}, loops);
  });
}

bool are_disjoint(const Access& a, const Access& b, Algebra& algebra) {
  const std::string& member = a.place->name;
  const std::string& other = b.place->name;
  if (!member.empty() && !other.empty() && member != other) return true;
  return (&a != &b && differ_in_residue(a, b)) || lies_below(a, b, algebra) ||
         lies_below(b, a, algebra);
}

}  // namespace scfree::translate
