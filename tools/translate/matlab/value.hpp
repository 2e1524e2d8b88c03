// What the translator knows of a MATLAB value.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "matlab/row_functions.hpp"

namespace scfree::translate::matlab {

struct Scope;
struct Pass;
struct Step;
struct Small;

/// A variable of the generated function. But for a loop's own, each has one place that assigns it,
/// and lasts to the function's end; so work can wait for its consumer without taking copies.
struct Handle {
  int id = 0;
  std::string type;
  std::string name;
  bool is_named = false;  ///< After a variable of the source.
  const Scope* scope = nullptr;
  const Pass* awaits = nullptr;  ///< It has no value before that has run.

  /// Stands for its final name, in C++ text.
  std::string text() const { return fmt::format("{}{}\x02", opening, id); }
  static constexpr char opening = 1;
};

/// One result of a step.
struct Part {
  Step* step = nullptr;
  std::size_t result = 0;

  std::string name() const;
  bool operator==(const Part&) const = default;
};

/// One of three kinds. A *small* value is on the host. A *tall* one has the split dimension, and is
/// only a rule for one row until something needs it. A *local* one is inside a loop over the rows.
struct Value {
  Shape shape{};
  bool is_logical = false;
  Small* small = nullptr;
  std::optional<Matrix> local{};

  Part tall{};
  int axis = 0;  ///< The one that is split.
  Singles singles{};
  Part filter{};                   ///< A mask: it has only those rows.
  Part one_hot{};                  ///< It is `one_hot == 1:k`.
  const Handle* sparse = nullptr;  ///< Where its entries are, if it is a sparse argument.
  bool is_flat = false;            ///< Whether it stands for all its elements as one column.

  bool is_tall() const { return tall.step != nullptr; }
  Size width() const { return shape[1 - axis]; }
  /// That of one row.
  Shape row_shape() const { return is_tall() ? shape.with(axis, 1) : shape; }
};

using Values = std::vector<Value>;

/// Computes a row of the results from that of each operand.
using Rule = std::function<Matrices(RowWriter& writer, const Matrices& operands)>;

/// The shape of a small value is only what is expected: it is checked where a loop relies on it.
struct Small {
  Handle* handle = nullptr;  ///< Null for a literal.
  std::string text;          ///< C++ for it.
  std::optional<double> number{};
  std::optional<std::string> word{};  ///< In quotes, or after `@`; ":" for that subscript.
  std::optional<Size> whole{};        ///< As a count, once that is asked for.
  std::function<std::optional<Size>()> derive_whole{};
  std::optional<Interval> range{};  ///< Of a loop's variable; of `a:b`, its two ends.
  bool is_range = false;
  bool is_count = false;  ///< An argument, which as a size or a bound is surely whole.
  bool is_unset =
      false;  ///< Whether it is carried by a loop, before which it is empty or undefined.
  Factors triangle = Factors::lu;  ///< `lower` or `upper`, if it is known to be triangular.
  Values elements{};               ///< Of `[a, b]` and the like.
  /// A slice or transpose, which a row reads straight from `operands`.
  Rule view{};
  Values operands{};
  const Variable* variable = nullptr;  ///< How loops name it.
  const Array* table = nullptr;
};

/// A `for` over columns, whose body has become part of a step.
struct ColumnLoop {
  const Scope* body = nullptr;
  Small* index = nullptr;
  int line = 0;
  Value column{};
  std::vector<const Handle*> handles{};  ///< Those of the body that it needs.
  /// For each small value of the body that it needs, all its values side by side.
  std::vector<std::pair<Value, Value>> stacks{};
};

/// A step toward tall values.
struct Step {
  std::string function{};
  std::vector<std::string> names{};  ///< Of each result, the variable that has it; or empty.
  int line = 0;
  Values operands{};
  Rule rule{};
  std::vector<Shape> shapes{};  ///< Of a row of each result.
  bool is_costly = false;
  Handle* stored = nullptr;   ///< If it reads a whole array that exists,
  Handle* on_host = nullptr;  ///< and that, as the host has it with the rows of all ranks,
  Handle* source = nullptr;   ///< and as it was given.
  std::shared_ptr<const ColumnLoop> column_loop{};
  Rule rule_with_effects{};  ///< Of a loop over the rows: with its reductions, for one pass.
};

inline std::string Part::name() const {
  return step->names[result].empty() ? "part" : step->names[result];
}

}  // namespace scfree::translate::matlab
