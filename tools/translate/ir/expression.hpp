// Expressions: immutable trees without side effects, in which every conversion is explicit.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/type.hpp"

namespace scfree::translate {

struct Node;
using Expr = std::shared_ptr<const Node>;

/// What variables and arrays have in common.
struct Symbol {
  std::string name;
  Type type = Type::i32;       ///< Unused for an outer array, whose loads each have a type.
  bool is_outer = false;       ///< Whether it is there before the loop.
  bool is_read_later = false;  ///< Whether code after the loop may read what the loop left in it.
  bool is_hidden = false;      ///< Whether it has no counterpart in the source.
  std::string memory{};        ///< If outer, C++ for its `translated::Memory`.
  int id = 0;                  ///< In the order of their making.
};

struct Variable : Symbol {
  std::string value{};     ///< If outer, C++ for its value.
  bool may_alias = false;  ///< Whether an array could contain it.
};

struct Array : Symbol {
  Expr bytes{};  ///< Null where only the running program knows.
  /// If set, the front end has made it a row for each iteration, and its index is the column.
  Expr columns{};
  bool is_row = false;    ///< An `In` or `Out` of the element function.
  bool is_table = false;  ///< A `Table` of it.
  /// Whether the front end has made sure that it is there, and that every index is in range.
  bool has_valid_indices = false;
  bool may_start_as_nan = true;  ///< As totals.
  /// If its declared length is taken to count rows of this many bytes, but could have been meant to
  /// count numbers. The loop must then reach the last row, or is refused for `length_problem`.
  std::int64_t doubtful_row_bytes = 0;
  std::string length_problem{};
};

/// Orders symbols the same way in every run.
struct ById {
  bool operator()(const Symbol* a, const Symbol* b) const { return a->id < b->id; }
};

/// Owns the symbols of one translation.
class Symbols {
 public:
  Variable* variable(std::string name, Type type);
  /// One that the source does not have.
  Variable* hidden(std::string name, Type type);
  Array* array(std::string name, Type type, Expr bytes = {});

 private:
  std::deque<Variable> variables_;
  std::deque<Array> arrays_;
  int count_ = 0;
};

// clang-format off
enum class Op {
  constant, variable, load, convert, call, choose,
  negate, bit_not, logical_not,
  multiply, divide, remainder, add, subtract, shift_left, shift_right,
  less, less_equal, greater, greater_equal, equal, not_equal,
  bit_and, bit_xor, bit_or, logical_and, logical_or,
};
// clang-format on

struct Node {
  Op op = Op::constant;
  Type type = Type::i32;
  /// A load's are its index, in values of its type, and on lanes perhaps the mask of those that
  /// read.
  std::vector<Expr> operands{};
  std::int64_t integer = 0;
  double real = 0;
  const Variable* variable = nullptr;
  const Array* array = nullptr;
  /// A call's function. For a load, a struct's member, which shares no byte with other members.
  std::string name{};
  int site = 0;  ///< Tells loads apart, once they are numbered.
};

/// C's spelling of an operator.
std::string_view spelling_of(Op op);
constexpr bool is_comparison(Op op) { return op >= Op::less && op <= Op::not_equal; }

// These convert their operands as C does, and fold integer constants.

Expr integer(std::int64_t value, Type type = Type::i32);
Expr real(double value, Type type);
Expr read(const Variable* variable);
Expr load(const Array* array, Expr index, Type type, std::string member = {});
Expr convert(Expr value, Type type);
Expr call(std::string function, Type type, std::vector<Expr> arguments);
Expr choose(const Expr& condition, const Expr& yes, const Expr& no);
Expr unary(Op op, const Expr& operand);
Expr binary(Op op, const Expr& a, const Expr& b);

std::optional<std::int64_t> integer_in(const Expr& value);
/// `value` without the conversions that keep every value.
Expr unwidened(Expr value);
/// `product` over `factor`, if it has a constant factor that this divides; else null.
Expr exact_quotient(const Expr& product, std::int64_t factor);
bool same(const Expr& a, const Expr& b);

/// Calls `visit` on every node of `value`, which may be null; operands first.
void for_each_node(const Expr& value, const std::function<void(const Expr&)>& visit);
bool has_node(const Expr& value, const std::function<bool(const Node&)>& test);

/// `value` with each node, operands first, replaced by what `change` makes of it. Conversions
/// and differences only follow their operands.
using Change = std::function<Expr(const Expr&)>;
Expr rewritten(const Expr& value, const Change& change);

/// Whether `node` is an integer division that some operands make trap.
bool may_trap(const Node& node);

}  // namespace scfree::translate
