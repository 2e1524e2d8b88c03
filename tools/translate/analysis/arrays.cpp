#include "analysis/arrays.hpp"

#include <algorithm>
#include <iterator>
#include <map>

#include "analysis/conflicts.hpp"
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
    rewrite(plan_->loop.body, [&](const Expr& node) {
      const auto found = places_.find(node->site);
      if (found == places_.end()) return node;
      const auto& [parameter, index] = found->second;
      return load(parameter, index ? index : node->operands[0], node->type);
    });
    plan_->loop.body.insert(plan_->loop.body.begin(), copies_.begin(), copies_.end());
  }

 private:
  /// What takes the place of a load. Without an index it keeps its own.
  struct Place {
    const Array* array;
    Expr index{};
  };

  void bind(const Array* array, const ArrayUse& use) {
    if (array->columns) return bind_given_rows(array, use.accesses);
    if (has_store(use.accesses) && is_temporary(array, use)) return bind_temporary(array, use);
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
        for (const Access& access : accesses) places_[access.place->site] = {table};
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
    const bool is_overwritten =
        parts.size() == 1 && rows.pitch == 0 &&
        is_covered(rows.own(plan_->loop.index), written, {}, *algebra_) &&
        std::ranges::all_of(group, [](const Access& a) { return a.writes || a.is_fresh; });
    for (const auto& [type, accesses] : parts) {
      Array* own = add_rows(is_overwritten ? Role::rows_out : Role::rows_before, array, type, rows);
      if (!is_overwritten && has_store(accesses)) {
        Array* before = std::exchange(own, add_rows(Role::rows_changed, array, type, rows));
        before->name += "_before";
        copy_row(before, own, values_in(rows.stride, type, Type::i32));
      }
      place_rows(own, accesses, rows);
    }
  }

  void copy_row(const Array* from, const Array* to, const Expr& columns) {
    const Origin& origin = plan_->loop.origin;
    const Variable* column = symbols_->variable("column", Type::i32);
    const bool is_single = integer_in(columns) == 1;
    const Expr index = is_single ? integer(0) : read(column);
    const Statement copy = assign(origin, load(to, index, to->type), load(from, index, from->type));
    copies_.push_back(is_single ? copy : count_up(origin, column, columns, {copy}));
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

  void place_rows(const Array* parameter, const Accesses& accesses, const Rows& rows) {
    for (const Access& access : accesses)
      places_[access.place->site] = {parameter,
                                     values_in(rows.column_of(access), parameter->type, Type::i32)};
  }

  void bind_totals(const Array* array, const Accesses& group) {
    const Update& update = updates_.at(group[0].place->site);
    auto totals = std::ranges::find_if(plan_->arguments, [&](const Argument& one) {
      return one.role == Role::totals && one.source == array && combine_alike(one.update, update);
    });
    if (totals == plan_->arguments.end()) {
      add({.role = Role::totals, .source = array, .stored = update.place->type, .update = update},
          emitted_type(update));
      totals = plan_->arguments.end() - 1;
    }
    Array* parameter = parameters_.at(totals->parameter);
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
    totals->accesses = count_of(stores);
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

  /// Where the declared length does not show it, the program checks that the array is long enough.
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
      if (scalars_->contains(array) || integer_in(runs) == 0 ||
          is_inside(array, {*first, *last + access.size()}))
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
  Block copies_;
};

}  // namespace

void bind_arrays(Plan& plan, const SymbolSet& scalars, Symbols& symbols, Algebra& algebra) {
  Binder(plan, scalars, symbols, algebra).run();
}

}  // namespace scfree::translate
