#include "analysis/rows.hpp"

#include <algorithm>

namespace scfree::translate {
namespace {

/// Nothing unless `divisor` is one variable or a constant, and leaves no remainder.
std::optional<Polynomial> quotient(const Polynomial& dividend, const Polynomial& divisor) {
  if (divisor.terms().size() != 1) return std::nullopt;
  const auto& [variables, factor] = *divisor.terms().begin();
  const std::optional<Polynomial> result =
      variables.empty() ? dividend.over(factor) : dividend.slope(variables[0]);
  return result && *result * divisor == dividend ? result : std::nullopt;
}

class RowFinder {
 public:
  RowFinder(const Accesses& accesses, const Loop& loop, Algebra& algebra)
      : accesses_(&accesses), loop_(&loop), algebra_(&algebra) {}

  std::optional<Rows> find() {
    const std::optional<Polynomial> slope = accesses_->front().offset.slope(loop_->index);
    if (!slope || *slope == 0 || !algebra_->is_invariant(*slope)) return std::nullopt;
    slope_ = *slope;
    for (const Access& access : *accesses_) {
      if (!note_span(access)) return std::nullopt;
    }
    if (!algebra_->proves(slope_)) return std::nullopt;

    if (Rows rows = rows_from(0); fit(rows) && start_inside(rows)) return rows;
    // A row that starts at an access which is surely made starts inside the array.
    for (std::size_t i = 0; i < spans_.size(); ++i) {
      if (Rows rows = rows_from(spans_[i].begin); (*accesses_)[i].is_certain && fit(rows))
        return rows;
    }
    if (std::optional<Rows> rows = declared_rows()) return rows;
    return columns();
  }

 private:
  /// The bytes that `access` reaches in one iteration, less `slope_` times its index.
  bool note_span(const Access& access) {
    const Polynomial rest = access.offset - slope_ * Polynomial::of(loop_->index);
    const auto stays = [&](const Variable* variable) {
      return algebra_->is_invariant(Polynomial::of(variable)) ||
             std::ranges::count(access.inner_loops(), variable, &IndexRange::index) > 0;
    };
    if (!rest.has_only(stays)) return false;
    const auto begin = algebra_->least(rest, access.loops);
    const auto last = algebra_->greatest(rest, access.loops);
    if (!begin || !last || !algebra_->is_invariant(*begin) || !algebra_->is_invariant(*last))
      return false;
    spans_.push_back({*begin, *last + access.size()});
    return true;
  }

  Rows rows_from(const Polynomial& origin) const {
    return {slope_, origin, slope_ * loop_->step, slope_ * main_loop().first + origin};
  }
  const IndexRange& main_loop() const { return accesses_->front().loops.front(); }

  bool is_aligned(const Rows& rows) const {
    return std::ranges::all_of(*accesses_, [&](const Access& access) {
      return rows.slope.over(access.size()) && rows.origin.over(access.size());
    });
  }

  bool fit(const Rows& rows) {
    std::vector<Polynomial> margins;
    for (const auto& [begin, end] : spans_)
      margins.insert(margins.end(), {begin - rows.origin, rows.origin + rows.stride - end});
    return is_aligned(rows) && algebra_->proves_all(margins);
  }

  /// Reads that a branch keeps inside the array may not have a row in every iteration.
  bool start_inside(const Rows& rows) {
    if (rows.first.constant().value_or(0) < 0) return false;
    if (std::ranges::any_of(*accesses_, [](const Access& a) { return a.is_certain || a.writes; }))
      return true;
    const Expr& bytes = accesses_->front().place->array->bytes;
    return rows.first.constant().has_value() && bytes &&
           (algebra_->polynomial_of(bytes) - slope_ * (main_loop().last + 1))
                   .constant()
                   .value_or(-1) >= 0;
  }

  /// If the array's length is that of the rows, an access that is surely made stays in its row, or
  /// the last iteration would pass the array's end. The program checks that, and the same of an
  /// output's other accesses, which have no other way to run.
  std::optional<Rows> declared_rows() {
    Rows rows = rows_from(0);
    const Expr& bytes = accesses_->front().place->array->bytes;
    if (!bytes || !is_aligned(rows) || rows.first != 0 ||
        algebra_->polynomial_of(bytes) != rows.stride * (main_loop().last + 1) || loop_->step != 1)
      return std::nullopt;
    const bool has_store = std::ranges::any_of(*accesses_, &Access::writes);
    for (std::size_t i = 0; i < spans_.size(); ++i) {
      for (const Polynomial& margin : {spans_[i].begin, rows.stride - spans_[i].end}) {
        if (algebra_->proves(margin) || std::ranges::count(rows.conditions, margin) > 0) continue;
        const bool may_hold =
            std::ranges::any_of(margin.terms(), [](const auto& t) { return t.second > 0; });
        if (!((*accesses_)[i].is_certain || has_store) || !may_hold) return std::nullopt;
        rows.conditions.push_back(margin);
      }
    }
    return rows;
  }

  /// An output such as `y[j * n + i]`.
  std::optional<Rows> columns() {
    const IndexRange& range = main_loop();
    const Polynomial pitch = range.last + 1;
    const Expr& bytes = accesses_->front().place->array->bytes;
    if (!bytes || range.first != 0 || loop_->step != 1 ||
        std::ranges::none_of(*accesses_, &Access::writes))
      return std::nullopt;
    const std::optional<Polynomial> stride = quotient(algebra_->polynomial_of(bytes), pitch);
    if (!stride) return std::nullopt;
    const Rows rows{.slope = slope_, .origin = 0, .stride = *stride, .first = 0, .pitch = pitch};
    const bool fits = std::ranges::all_of(*accesses_, [&](const Access& access) {
      const auto column = quotient(access.offset - rows.own(loop_->index).begin, pitch);
      return slope_ == access.size() && column && column->over(access.size()) &&
             stride->over(access.size()) &&
             algebra_->proves_all({*column, *stride - *column - access.size()}, access.loops);
    });
    return fits ? std::optional(rows) : std::nullopt;
  }

  const Accesses* accesses_;
  const Loop* loop_;
  Algebra* algebra_;
  Polynomial slope_;
  std::vector<Interval> spans_;  // By access.
};

}  // namespace

Polynomial Rows::column_of(const Access& access) const {
  const Polynomial distance = access.offset - own(access.loops.front().index).begin;
  return pitch == 0 ? distance : *quotient(distance, pitch);
}

Interval Rows::own(const Variable* index) const {
  const Polynomial begin = slope * Polynomial::of(index) + origin;
  return {begin, begin + stride};
}

std::optional<Rows> find_rows(const Accesses& accesses, const Loop& loop, Algebra& algebra) {
  return RowFinder(accesses, loop, algebra).find();
}

}  // namespace scfree::translate
