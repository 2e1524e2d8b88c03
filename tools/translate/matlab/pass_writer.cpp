#include "matlab/pass_writer.hpp"

#include <algorithm>
#include <utility>

#include "matlab/row_functions.hpp"

namespace scfree::translate::matlab {
namespace {

const Variable* symbol_in(const Size& size) { return size.terms().begin()->first.front(); }

class PassWriter {
 public:
  PassWriter(const Pass& pass, const Loops& loops, const std::string& path)
      : pass_(&pass), writer_(loops, {path, pass.tasks.front().line}) {
    for (const Task& task : pass.tasks) {
      for (const Value& operand : task.operands) count_uses(operand);
      count_uses(value_of(task.filter));
    }
    for (const Pass::Store& store : pass.stores) count_uses(store.value);
  }

  WrittenPass run() {
    const Origin origin = writer_.origin;
    for (const Task& task : pass_->tasks) write(task);
    for (const auto& [value, handle] : pass_->stores) {
      const Matrix row = row_of(value);
      writer_.store(rows_in(*handle, row.shape), row);
    }
    const Loops& loops = writer_.loops;
    const bool may_fault = symbols_written(writer_.block).contains(loops.fault);
    // Whatever the arguments are, a rank stores only its own rows.
    return {{.origin = origin,
             .index = loops.row,
             .first = loops.first_row,
             .end = loops.end_row,
             .body = std::move(writer_.block),
             .own_rows = true},
            writer_.assumptions,
            may_fault};
  }

 private:
  bool is_loaded(const Part& part) const {
    return std::ranges::count(pass_->loads, part, [](const auto& load) { return load.first; }) > 0;
  }

  void count_uses(const Value& value) {
    const Step* step = value.tall.step;
    if (step == nullptr || is_loaded(value.tall) || uses_[step]++ > 0) return;
    for (const Value& operand : step->operands) count_uses(operand);
    if (step->column_loop) count_uses(step->column_loop->column);
  }

  Matrix rows_in(const Handle& handle, const Shape& shape) {
    const Loops& loops = writer_.loops;
    const Array*& array = arrays_[&handle];
    if (array == nullptr)
      array = rows_array(loops, handle.name, fmt::format("{}.memory()", handle.text()),
                         shape.count(), loops.real);
    return matrix_in(array, loops.real, shape, *loops.sizes, integer(0));
  }

  Matrices rows_of(const Values& values) {
    Matrices rows;
    rows.reserve(values.size());
    for (const Value& value : values) rows.push_back(row_of(value));
    return rows;
  }

  Matrix row_of(const Value& value) {
    if (!value.is_tall()) return matrix_of(writer_, value);
    Step& step = *value.tall.step;
    const Shape& shape = step.shapes[value.tall.result];
    const auto load =
        std::ranges::find(pass_->loads, value.tall, [](const auto& one) { return one.first; });
    if (load == pass_->loads.end() && step.stored == nullptr && !known_.contains(&step))
      known_[&step] = compute(step);
    Matrix row = load != pass_->loads.end() ? rows_in(*load->second, shape)
                 : step.stored != nullptr   ? rows_in(*step.stored, shape)
                                            : known_.at(&step)[value.tall.result];
    row.is_logical = value.is_logical;
    row.singles = value.singles;
    return row;
  }

  Matrices compute(Step& step) {
    Matrices results;
    if (step.column_loop) {
      results = {columns_of(step)};
    } else {
      const Matrices operands = rows_of(step.operands);
      writer_.origin.line = step.line;
      const bool has_effects = std::ranges::count(pass_->tasks, &step, &Task::effects) > 0;
      results = (has_effects ? step.rule_with_effects : step.rule)(writer_, operands);
    }
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (results[i].shape.is_scalar() || uses_[&step] > 1)
        results[i] = writer_.settled(results[i], Part{&step, i}.name());
    }
    return results;
  }

  /// Computes, now and once, what `value` needs that is the same throughout `body`.
  void prepare(const Value& value, const Scope* body) {
    const Step* step = value.tall.step;
    if (step == nullptr) return;
    if (varies_in(value, body)) {
      for (const Value& operand : step->operands) prepare(operand, body);
      return;
    }
    const Matrix row = row_of(value);
    if (!row.is_cheap) known_.at(step)[value.tall.result] = writer_.settled(row, value.tall.name());
  }

  /// Writes what `write` does, for the iteration `place` of `loop`, from 0.
  void in_iteration(const ColumnLoop& loop, const Expr& place, const std::function<void()>& write) {
    const auto known = known_;
    const std::size_t assumed = writer_.assumptions.size();
    Block block = writer_.block_of(write);
    known_ = known;
    const Expr count = binary(Op::add, place, integer(1));
    const auto check = [&](const Expr& node) {
      if (node->variable != nullptr && std::ranges::any_of(loop.handles, [&](const Handle* handle) {
            return node->variable->value.find(handle->text()) != std::string::npos;
          }))
        throw Retry{Retry::Lesson::stores_columns, loop.line};
      return node;
    };
    rewrite(block, [&](const Expr& node) {
      const Variable* variable = node->variable;
      if (variable != nullptr &&
          (variable == loop.index->variable || variable == symbol_in(*loop.index->whole)))
        return convert(count, node->type);
      for (const auto& [one, all] : loop.stacks) {
        if ((variable == nullptr || variable != one.small->variable) &&
            (node->array == nullptr || node->array != one.small->table))
          continue;
        return matrix_of(writer_, all)
            .at(variable != nullptr ? integer(0) : node->operands[0], place);
      }
      return check(node);
    });
    for (const Assumption& one : std::span(writer_.assumptions).subspan(assumed))
      for_each_node(one.condition, check);
    append(writer_.block, std::move(block));
  }

  Matrix columns_of(const Step& step) {
    const ColumnLoop& loop = *step.column_loop;
    prepare(loop.column, loop.body);
    const auto at = [this, &loop](const Expr& row, const Expr& column) {
      const Matrix element = writer_.storage("column", {}, writer_.loops.real);
      in_iteration(loop, loop.column.axis == 0 ? column : row,
                   [&] { writer_.store(element, row_of(loop.column)); });
      return element.first();
    };
    return {step.shapes[0], at};
  }

  void write(const Task& task) {
    if (!task.add) {
      rows_of(task.operands);
      return;
    }
    const Sizes& sizes = *writer_.loops.sizes;
    const Expr count = writer_.size(task.shape.count());
    Array* totals = outer_array(writer_.loops, task.totals->name,
                                fmt::format("memory({})", task.totals->text()), nullptr);
    totals->may_start_as_nan = false;
    const auto add = [&](const Expr& page, bool is_filtered) {
      const Matrices operands = rows_of(task.operands);
      const Expr filter = is_filtered && task.filter.step != nullptr
                              ? row_of(value_of(task.filter)).first()
                              : nullptr;
      writer_.origin.line = task.line;
      const Expr first = integer_in(page) == 0 ? page : binary(Op::multiply, page, count);
      writer_.when(filter, [&] {
        task.add(writer_, operands, matrix_in(totals, Type::f64, task.shape, sizes, first));
      });
    };
    if (task.loop == nullptr) return add(integer(0), true);

    const ColumnLoop loop{.body = task.loop,
                          .index = task.loop->index,
                          .line = task.loop->line,
                          .handles = {task.loop->index->handle}};
    for (const Value& operand : task.operands) prepare(operand, task.loop);
    if (const std::optional<Value> key = key_of(task)) {
      const Expr label = row_of(*key).first();
      writer_.when(is_whole_up_to(label, writer_.size(task.loop->count)), [&] {
        add(writer_.variable("key", binary(Op::subtract, convert(label, Type::i32), integer(1))),
            false);
      });
      return;
    }
    prepare(value_of(task.filter), task.loop);
    writer_.each(task.loop->count,
                 [&](const Expr& page) { in_iteration(loop, page, [&] { add(page, true); }); });
  }

  /// The `labels` of a task that depends on its loop only through the filter `labels == j`.
  static std::optional<Value> key_of(const Task& task) {
    const Step* filter = task.filter.step;
    const auto varies = [&](const Value& value) { return varies_in(value, task.loop); };
    if (filter == nullptr || filter->function != "eq" || std::ranges::any_of(task.operands, varies))
      return std::nullopt;
    for (const int side : {0, 1}) {
      if (filter->operands[side].small == task.loop->index && !varies(filter->operands[1 - side]))
        return filter->operands[1 - side];
    }
    return std::nullopt;
  }

  const Pass* pass_;
  RowWriter writer_;
  std::map<const Step*, int> uses_;
  std::map<const Step*, Matrices> known_;
  std::map<const Handle*, const Array*> arrays_;
};

}  // namespace

Array* outer_array(const Loops& loops, const std::string& name, std::string memory, Expr bytes) {
  Array* array = loops.symbols->array(name, Type::f64, std::move(bytes));
  array->is_outer = array->is_read_later = array->has_valid_indices = true;
  array->memory = std::move(memory);
  return array;
}

const Array* rows_array(const Loops& loops, const std::string& name, std::string memory,
                        const Size& width, Type type) {
  Array* array = loops.symbols->array(name, type);
  array->is_outer = array->is_read_later = true;
  array->memory = std::move(memory);
  array->columns = loops.sizes->expression(width, Type::i64);
  return array;
}

Matrix matrix_of(RowWriter& writer, const Value& value) {
  if (value.local) return *value.local;
  Small& small = *value.small;
  const Loops& loops = writer.loops;
  if (small.word) writer.unsupported("text is outside the subset here");
  Matrix matrix;
  if (small.number) {
    const double number = *small.number;
    const bool is_integer = std::abs(number) < 1e4 && number == std::round(number) &&
                            !(number == 0 && std::signbit(number));
    matrix =
        filled(value.shape, is_integer ? integer(static_cast<int>(number)) : writer.number(number));
  } else if (small.view) {
    Matrices operands;
    for (const Value& operand : small.operands) operands.push_back(matrix_of(writer, operand));
    matrix = small.view(writer, operands).front();
  } else if (value.shape.is_scalar()) {
    if (small.variable == nullptr) {
      Variable* variable = loops.symbols->variable(small.handle->name, loops.real);
      variable->is_outer = true;
      variable->value = fmt::format("number({})", small.text);
      small.variable = variable;
    }
    matrix = scalar(read(small.variable));
  } else {
    const Sizes& sizes = *loops.sizes;
    if (small.table == nullptr) {
      small.table =
          outer_array(loops, small.handle->name,
                      fmt::format("table<{}>({}, {}, {}, {})", name_of(loops.real), small.text,
                                  sizes.host(value.shape.rows), sizes.host(value.shape.columns),
                                  sizes.host(value.shape.pages)),
                      sizes.expression(value.shape.count() * bytes_of(loops.real), Type::i64));
    }
    matrix = matrix_in(small.table, loops.real, value.shape, sizes, integer(0));
  }
  matrix.is_logical = value.is_logical;
  if (!small.view && small.handle != nullptr && !value.is_logical) matrix.singles = {small.text};
  return matrix;
}

WrittenPass write_pass(const Pass& pass, const Loops& loops, const std::string& path) {
  return PassWriter(pass, loops, path).run();
}

}  // namespace scfree::translate::matlab
