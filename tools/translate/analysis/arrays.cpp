#include "analysis/arrays.hpp"

#include <algorithm>
#include <iterator>
#include <limits>
#include <map>

#include "analysis/conflicts.hpp"
#include "analysis/footprints.hpp"
#include "analysis/guards.hpp"
#include "analysis/rows.hpp"

namespace scfree::translate {
namespace {

std::map<Type, Accesses> by_type(const Accesses& accesses) {
  std::map<Type, Accesses> parts;
  for (const Access& access : accesses) parts[access.place->type].push_back(access);
  return parts;
}

bool has_store(const Accesses& accesses) { return std::ranges::any_of(accesses, &Access::writes); }

/// The type in which an update's values are emitted.
Type emitted_type(const Update& update) {
  const Type stored = promoted(update.place->type);
  switch (update.combiner) {
    case Combiner::any:
    case Combiner::all:
    case Combiner::mark:
      return Type::i32;
    case Combiner::min:
    case Combiner::max:
      return stored;
    case Combiner::sum: {
      const Type own = promoted(unwidened(update.value)->type);
      return is_floating(stored) && !is_floating(own) ? update.value->type : own;
    }
    default:
      return is_floating(stored)     ? update.value->type
             : bytes_of(stored) == 8 ? Type::u64
                                     : Type::u32;
  }
}

class Binder {
 public:
  Binder(Plan& plan, const SymbolSet& scalars, Symbols& symbols, Algebra& algebra)
      : plan_(&plan), scalars_(&scalars), symbols_(&symbols), algebra_(&algebra) {}

  void run() {
    const ArrayUses uses = find_accesses(plan_->loop, *algebra_);
    updates_ = find_updates(plan_->loop.body);
    for (const auto& [array, use] : uses) bind(array, use);
    emit_updates(plan_->loop.body);
    guard_accesses(
        plan_->loop.body,
        [&](const Expr& place, const Origin& origin) { return check_of(place, origin); },
        *symbols_);
    rewrite(plan_->loop.body, [&](const Expr& node) {
      const auto found = places_.find(node->site);
      if (found == places_.end()) return node;
      const Place& place = found->second;
      return load(place.array, place.index ? place.index : node->operands[0], node->type);
    });
  }

 private:
  /// What takes the place of a load. Without an index it keeps its own.
  struct Place {
    const Array* array;
    Expr index{};
    const Array* marks = nullptr;  ///< If the access must be noted there.
  };

  void bind(const Array* array, const ArrayUse& use) {
    if (array->columns) return bind_given_rows(array, use.accesses);
    if (has_store(use.accesses) && is_temporary(array, use)) return bind_temporary(array, use);
    if (array->doubtful_row_bytes != 0 && !reaches_last_row(array, use.accesses))
      refuse(use.accesses.front().origin, "{}", array->length_problem);
    note_reaches(array, use.accesses);
    if (!has_store(use.accesses)) return bind_inputs(array, use.accesses);
    if (const auto rows = rows_of(use.accesses))
      return bind_outputs(array, use.accesses, *rows, use.written);
    Accesses inputs;
    for (const Accesses& group : conflict_groups(use.accesses, *algebra_)) {
      if (!has_store(group)) {
        std::ranges::copy(group, std::back_inserter(inputs));
      } else if (const auto rows = rows_of(group); rows && rows->pitch == 0) {
        bind_outputs(array, group, *rows, {});
      } else if (is_reduction(group, updates_)) {
        bind_totals(array, group);
      } else {
        refuse_group(group, updates_, scalars_->contains(array));
      }
    }
    bind_inputs(array, inputs);
  }

  std::optional<Rows> rows_of(const Accesses& accesses) const {
    return find_rows(accesses, plan_->loop, *algebra_);
  }

  bool is_temporary(const Array* array, const ArrayUse& use) const {
    return !array->is_read_later && array->bytes && !rows_of(use.accesses) &&
           std::ranges::all_of(use.accesses,
                               [](const Access& a) { return a.writes || a.is_fresh; });
  }

  void bind_temporary(const Array* array, const ArrayUse& use) {
    plan_->temporaries.insert(array);
    for (const auto& [type, accesses] : by_type(use.accesses)) {
      const Array* local = symbols_->array(array->name, type, array->bytes);
      for (const Access& access : accesses) places_[access.place->site] = {local};
    }
  }

  /// A front end that stores to such rows writes them whole.
  void bind_given_rows(const Array* array, const Accesses& accesses) {
    Array* parameter = add({.role = has_store(accesses) ? Role::rows_out : Role::rows_in,
                            .source = array,
                            .stored = array->type,
                            .columns = array->columns,
                            .first = integer(0)},
                           array->type);
    parameter->is_row = true;
    for (const Access& access : accesses) places_[access.place->site] = {parameter};
  }

  void bind_inputs(const Array* array, const Accesses& inputs) {
    for (const auto& [type, accesses] : by_type(inputs)) {
      if (const auto rows = rows_of(accesses)) {
        place_rows(add_rows(Role::rows_in, array, type, *rows), accesses, *rows);
      } else if (!bind_shifted_rows(array, accesses)) {
        Array* table = add(
            {.role = Role::table, .source = array, .stored = type, .accesses = count_of(accesses)},
            type);
        table->is_table = true;
        table->has_valid_indices = array->has_valid_indices;
        for (const Access& access : accesses) note_read(access, access.offset);
        // A table checks its indices itself, unless it is empty.
        const Array* marks =
            !array->has_valid_indices && has_unchecked(accesses) ? add_marks() : nullptr;
        for (const Access& access : accesses)
          places_[access.place->site] = {table, nullptr, is_checked(access) ? nullptr : marks};
      }
    }
  }

  /// Reads such as `x[i]` and `x[i + 1]` get rows of their own each, if they are few.
  bool bind_shifted_rows(const Array* array, const Accesses& accesses) {
    constexpr std::size_t most = 4;
    std::vector<Accesses> groups;
    for (const Access& access : accesses) {
      const auto takes = [&](Accesses group) {
        group.push_back(access);
        return rows_of(group).has_value();
      };
      auto group = std::ranges::find_if(groups, takes);
      if (group == groups.end() && (groups.size() == most || !takes({}))) return false;
      (group == groups.end() ? groups.emplace_back() : *group).push_back(access);
    }
    for (const Accesses& group : groups) {
      const Rows rows = *rows_of(group);
      place_rows(add_rows(Role::rows_in, array, group[0].place->type, rows), group, rows);
    }
    return true;
  }

  void bind_outputs(const Array* array, const Accesses& group, const Rows& rows,
                    std::span<const Interval> written) {
    const std::map<Type, Accesses> parts = by_type(group);
    const bool is_written_whole = parts.size() == 1 && rows.pitch == 0 &&
                                  is_covered(rows.own(plan_->loop.index), written, {}, *algebra_);
    const bool is_overwritten = is_written_whole && std::ranges::all_of(group, [](const Access& a) {
                                  return a.writes || a.is_fresh;
                                });
    for (const auto& [type, accesses] : parts) {
      const Role role = is_overwritten        ? Role::rows_out
                        : has_store(accesses) ? Role::rows_changed
                                              : Role::rows_in;
      if (is_overwritten) {
        for (const Access& access : accesses) checked_.insert(access.place->site);
      }
      place_rows(add_rows(role, array, type, rows), accesses, rows,
                 role == Role::rows_changed && !is_written_whole && !plan_->loop.own_rows);
    }
  }

  Expr values_in(const Polynomial& bytes, Type value, Type result) const {
    return algebra_->expression_of(*bytes.over(bytes_of(value)), result);
  }

  Array* add_rows(Role role, const Array* array, Type type, const Rows& rows) {
    for (const Polynomial& condition : rows.conditions) {
      const Expr holds =
          binary(Op::greater_equal, values_in(condition, Type::u8, Type::i64), integer(0));
      plan_->requirements.push_back(
          {holds, fmt::format("an iteration passes the end of its row of \"{}\"", array->name)});
    }
    Array* parameter =
        add({.role = role,
             .source = array,
             .stored = type,
             .columns = values_in(rows.stride, type, Type::i64),
             .first = values_in(rows.first, type, Type::i64),
             .pitch = rows.pitch == 0 ? nullptr : algebra_->expression_of(rows.pitch, Type::i64)},
            type);
    parameter->is_row = true;
    return parameter;
  }

  /// For the latest argument. Other ranks must learn which values of it `is_partly_written`.
  void place_rows(const Array* parameter, const Accesses& accesses, const Rows& rows,
                  bool is_partly_written = false) {
    for (const Access& access : accesses) note_read(access, rows.column_of(access));
    const Array* marks = is_partly_written || has_unchecked(accesses) ? add_marks() : nullptr;
    for (const Access& access : accesses)
      places_[access.place->site] = {parameter,
                                     values_in(rows.column_of(access), parameter->type, Type::i32),
                                     access.writes || !is_checked(access) ? marks : nullptr};
  }

  bool is_checked(const Access& access) const { return checked_.contains(access.place->site); }
  bool has_unchecked(const Accesses& accesses) const {
    return !std::ranges::all_of(accesses, [&](const Access& one) { return is_checked(one); });
  }

  /// Of the latest argument, at `offset` in the table or the row.
  void note_read(const Access& access, const Polynomial& offset) {
    if (access.writes || access.is_fresh || plan_->loop.own_rows) return;
    add_footprint(plan_->arguments.back().reads, offset, access.size(), access.loops, *algebra_);
  }

  const Array* add_marks() {
    const Argument& rows = plan_->arguments.back();
    Variable* is_wanted = symbols_->hidden("columns", Type::i32);
    is_wanted->is_outer = true;
    Array* marks = add({.role = Role::marks,
                        .source = rows.source,
                        .stored = Type::u8,
                        .columns = rows.columns ? rows.columns : integer(1),
                        .is_wanted = is_wanted},
                       Type::u8);
    marks->name += "_accessed";
    marks->is_row = true;
    return marks;
  }

  Block check_of(const Expr& access, const Origin& origin) const {
    const auto found = places_.find(access->site);
    if (found == places_.end() || found->second.marks == nullptr) return {};
    const auto& [parameter, index, marks] = found->second;
    const Argument& argument = *std::ranges::find(plan_->arguments, marks, &Argument::parameter);
    return {
        branch(origin, read(argument.is_wanted),
               {assign(origin, load(marks, index ? index : integer(0), Type::u8), integer(1))})};
  }

  void bind_totals(const Array* array, const Accesses& group) {
    const Update& update = updates_.at(group[0].place->site);
    Argument& totals = totals_for(array, update);
    Array* parameter = parameters_.at(totals.parameter);
    Accesses& stores = emitted_[parameter];
    for (const Access& access : group) {
      if (!access.writes) continue;
      const Type type = emitted_type(updates_.at(access.place->site));
      // A sum of integers has 64 bits, in which a signed and an unsigned value differ.
      const bool is_mixed = type != parameter->type && !is_floating(type);
      parameter->type = is_mixed ? Type::i64 : common_type(parameter->type, type);
      totals_[access.place->site] = parameter;
      stores.push_back(access);
    }
    totals.accesses = count_of(stores);
  }

  Argument& totals_for(const Array* array, const Update& update) {
    const auto found = std::ranges::find_if(plan_->arguments, [&](const Argument& one) {
      return one.role == Role::totals && one.source == array && combine_alike(one.update, update);
    });
    if (found != plan_->arguments.end()) return *found;
    add({.role = Role::totals,
         .source = array,
         .stored = update.place->type,
         .accesses = integer(0),
         .update = update},
        emitted_type(update));
    return plan_->arguments.back();
  }

  void emit_updates(Block& block) {
    Block result;
    for (Statement& statement : block) {
      const std::optional<Update> update = as_update(statement);
      if (update && totals_.contains(update->place->site)) {
        append(result, emits_of(*update, statement.origin));
        continue;
      }
      emit_updates(statement.body);
      emit_updates(statement.otherwise);
      result.push_back(std::move(statement));
    }
    block = std::move(result);
  }

  Block emits_of(const Update& update, const Origin& origin) {
    const auto emit = [&](const Array* to, const Expr& key, const Expr& value) {
      return Statement{.kind = Kind::emit,
                       .origin = origin,
                       .target = load(to, key, to->type),
                       .value = convert(value, to->type)};
    };
    const Expr value = update.combiner == Combiner::mark ? integer(1) : update.value;
    Block block{emit(totals_.at(update.place->site), update.place->operands[0], value)};
    if (update.replaces_nan && update.place->array->may_start_as_nan) {
      // An infinity leaves the totals as they start, yet it replaces a NaN.
      const double sign = update.combiner == Combiner::min ? 1 : -1;
      const Type type = update.place->type;
      const Update filling{.combiner = Combiner::mark,
                           .place = update.place,
                           .value = real(sign * std::numeric_limits<double>::infinity(), type),
                           .replaces_nan = true};
      const Array* filled = parameters_.at(totals_for(update.place->array, filling).parameter);
      block.push_back(branch(origin, binary(Op::equal, convert(value, type), filling.value),
                             {emit(filled, update.place->operands[0], integer(1))}));
    }
    if (update.takes_nan) {
      const std::string problem = fmt::format(
          "a NaN reaches the {0} of \"{1}\" at line {2}, whose result then depends on the order; "
          "write it with f{0}",
          name_of(update.combiner), update.place->array->name, origin.line);
      Array* alarm =
          add({.role = Role::alarm, .source = update.place->array, .problem = problem}, Type::i32);
      alarm->name += "_nan";
      block.push_back(branch(origin, binary(Op::not_equal, value, value),
                             {emit(alarm, integer(0), integer(1))}));
    }
    return update.condition ? Block{branch(origin, update.condition, block)} : block;
  }

  Array* add(Argument argument, Type type) {
    Array* parameter = symbols_->array(argument.source->name, type);
    parameter->is_outer = true;
    argument.parameter = parameters_[parameter] = parameter;
    plan_->arguments.push_back(std::move(argument));
    return parameter;
  }

  /// About how many of `accesses` one iteration makes.
  Expr count_of(const Accesses& accesses) const {
    constexpr int guessed_trips = 8;
    Polynomial sum;
    for (const Access& access : accesses) {
      Polynomial times = 1;
      for (const IndexRange& loop : access.inner_loops()) {
        const auto trips = Algebra(*algebra_).greatest(loop.last - loop.first + 1, access.loops);
        times = times * (trips && algebra_->is_invariant(*trips) ? *trips : guessed_trips);
      }
      sum = sum + times;
    }
    return algebra_->expression_of(sum, Type::i64);
  }

  bool reaches_last_row(const Array* array, const Accesses& accesses) const {
    return array->bytes && std::ranges::any_of(accesses, [&](const Access& access) {
             Algebra algebra = *algebra_;
             const auto last = algebra.greatest(access.offset, access.loops);
             return last && algebra.proves(*last + access.size() + array->doubtful_row_bytes -
                                           algebra.polynomial_of(array->bytes));
           });
  }

  /// The host checks that the array is there, and long enough for the accesses that are surely
  /// made.
  void note_reaches(const Array* array, const Accesses& accesses) {
    for (const Access& access : accesses) {
      const auto first = algebra_->least(access.offset, access.loops);
      const auto last = algebra_->greatest(access.offset, access.loops);
      if (!access.is_certain || !first || !last || !algebra_->is_invariant(*first + *last))
        continue;
      Expr runs = integer(1, Type::truth);
      for (const IndexRange& loop : access.inner_loops()) {
        runs =
            binary(Op::logical_and, runs,
                   binary(Op::greater, values_in(loop.last - loop.first + 1, Type::u8, Type::i64),
                          integer(0)));
      }
      const Type type = access.place->type;
      for (const Access& other : accesses) {
        const bool is_repeat = other.offset == access.offset && other.size() == access.size() &&
                               access.inner_loops().empty();
        if (&other == &access || is_repeat) checked_.insert(other.place->site);
      }
      if (scalars_->contains(array) || integer_in(runs) == 0 ||
          (array->has_valid_indices && is_inside(array, {*first, *last + access.size()})))
        continue;
      const Reach reach{array, type, runs, values_in(*first, type, Type::i64),
                        values_in(*last, type, Type::i64)};
      if (std::ranges::none_of(plan_->reaches, [&](const Reach& other) {
            return other.array == array && same(other.first, reach.first) &&
                   same(other.last, reach.last);
          }))
        plan_->reaches.push_back(reach);
    }
  }

  bool is_inside(const Array* array, const Interval& bytes) const {
    return array->bytes && Algebra(*algebra_).proves_all(
                               {bytes.begin, algebra_->polynomial_of(array->bytes) - bytes.end});
  }

  Plan* plan_;
  const SymbolSet* scalars_;
  Symbols* symbols_;
  Algebra* algebra_;
  Updates updates_;
  std::map<const Symbol*, Array*> parameters_;
  std::map<int, Place> places_;         // By site.
  std::map<int, const Array*> totals_;  // By the site of a store.
  std::map<const Array*, Accesses> emitted_;
  std::set<int> checked_;  // The sites that the host checks.
};

}  // namespace

void bind_arrays(Plan& plan, const SymbolSet& scalars, Symbols& symbols, Algebra& algebra) {
  Binder(plan, scalars, symbols, algebra).run();
}

}  // namespace scfree::translate
