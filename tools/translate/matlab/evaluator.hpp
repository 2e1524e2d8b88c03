// Applies MATLAB's operators and functions to values of any kind. The work is in evaluate_*.cpp.
#pragma once

#include <deque>
#include <map>
#include <string>

#include "matlab/pass_writer.hpp"
#include "matlab/row_functions.hpp"
#include "matlab/schedule.hpp"
#include "matlab/syntax.hpp"

namespace scfree::translate::matlab {

/// What a loop over the rows collects while its body is written.
struct RowLoop {
  RowWriter writer;
  Values operands{};                            ///< The values from outside it that it reads,
  std::vector<std::optional<Matrix>> inputs{};  ///< and for the tall ones, where their rows go.
};

/// Every function throws `Refusal`.
class Evaluator {
 public:
  Evaluator(std::string path, Symbols& symbols, Type real);

  /// Has at least `count` results.
  Values apply(const std::string& function, Values arguments, std::size_t count);
  Value apply(const std::string& function, Values arguments) {
    return apply(function, std::move(arguments), 1).front();
  }
  static bool knows(const std::string& function);
  static bool is_random(const std::string& function);

  // evaluate_values.cpp
  Value literal(double number, bool is_logical = false);
  Value word(const std::string& text, bool is_function = false);
  /// The result of C++ that runs on the host.
  Value host(const std::string& text, const std::optional<Shape>& shape, bool is_logical = false,
             bool is_removable = false);
  /// What `handle` holds. Without a shape it gets sizes of its own.
  Value small_in(Handle* handle, const std::optional<Shape>& shape, bool is_logical);
  Value tall_in(Handle* handle, const Shape& shape, int axis, bool is_logical);
  Value size_value(const Size& size, const std::string& text = {});
  Value as_small(const Value& value);
  /// Itself, unless it is small and has the split dimension.
  Value as_tall(const Value& value);
  /// The same of an argument, of which a rank may have only its own rows.
  Value tall_argument(const Value& value);
  /// The axis of a result along which `own_rows` gives each rank its part, or `no_axis`.
  int result_axis(const Value& value) const;
  /// C++ for what the caller gets of it.
  std::string result_text(const Value& value);
  Handle* stored(const Value& value);
  /// A small number as a count or an index.
  Size whole(const Value& value);
  Values new_step(Step step, const Values& results);
  /// Inside a loop over the rows.
  Matrix local_matrix(const Value& value);
  /// Unless `condition` holds, the function starts again serially, for `reason`.
  void assume(const std::string& condition, std::string_view reason);
  /// C++ for whether a value made from these is single.
  static std::string single_text(const Singles& singles);

  // evaluate_indexing.cpp
  Value index(const Value& array, const Values& subscripts);
  /// `array` may be missing.
  Value assigned(const std::optional<Value>& array, const Values& subscripts, const Value& value);
  /// What `end` is in subscript `place` of `count`.
  Value extent(const Value& array, std::size_t place, std::size_t count);
  Subscripts local_subscripts(const Values& subscripts);

  // evaluate_products.cpp
  /// Multiplies in the cheapest order. `names` are for the explanation.
  Value chain(Values factors, std::vector<std::string> names);

  template <class... Parts>
  [[noreturn]] void fail(fmt::format_string<Parts...> reason, Parts&&... parts) const {
    refuse(origin, reason, std::forward<Parts>(parts)...);
  }

  Origin origin;
  Sizes sizes;
  Size given_count;  ///< The split dimension, as the arguments of this rank have it.
  Loops loops;
  Schedule schedule;
  RowLoop* row_loop = nullptr;
  std::vector<std::string> chain_orders;

 private:
  // evaluate_values.cpp
  /// Applies `rule` where the operands are. On the host `function` does that, with `arguments`.
  Values lift(const std::string& function, const Values& operands, const Rule& rule,
              std::size_t count = 1);
  Values lift_tall(const std::string& key, Values operands, const Rule& rule, bool turns = false);
  Matrices try_rule(const Rule& rule, const Values& operands, RowWriter& writer);
  std::optional<Matrices> expected(const Rule& rule, const Values& operands);
  Values host_call(const std::string& function, const Values& arguments, std::size_t count,
                   const std::vector<std::optional<Shape>>& shapes, bool is_logical = false);
  /// The `part` of a small value, whose split dimension has the length `count`.
  Value rows_from(const Value& value, const Size& count, std::string_view part);
  /// C++ for a tall value on the host, which `combine` makes of this rank's rows.
  std::string fetched(const Value& value, std::string_view combine);
  static bool has_local(const Values& values);
  static bool has_tall(const Values& values);

  // evaluate_functions.cpp
  Value elementwise_call(const std::string& function, Values arguments);
  Value transpose(const Value& value);
  Value range(const Values& arguments);
  Value join(const std::string& function, Values parts);
  Value fill(const std::string& function, Values arguments);
  Value repeat(const Values& arguments);
  Shape shape_from(const Values& arguments);
  Values size_call(const std::string& function, const Values& arguments, std::size_t count);
  Value size_along(const Value& value, int axis);
  Values host_only(const std::string& function, const Values& arguments, std::size_t count);

  // evaluate_reductions.cpp
  Values reduction(const std::string& function, Values arguments, std::size_t count);
  int axis_for(const Value& value, const Values& arguments, std::size_t place);
  Values over_rows(const std::string& function, const Value& value, std::size_t count);
  Value totals_of(Task task, const Singles& singles, bool is_logical = false);
  Value composite(const std::string& function, const Values& arguments);
  Value norm(const Values& arguments);
  Value two_norm_of(const Value& x);
  Value accumulate(const Values& arguments);

  // evaluate_indexing.cpp
  void assume_numbers(const Values& subscripts);
  std::optional<Matrix> known_subscript(const Value& subscript);
  /// Reads subscripts, after `skipped` other operands, from a rule's operands.
  std::function<Subscripts(const Matrices&)> subscript_reader(const Values& subscripts,
                                                              std::size_t skipped);
  Value assigned_on_host(const std::optional<Value>& array, const Values& subscripts,
                         const Value& value);
  std::optional<Value> index_rows(const Value& array, Values subscripts);

  // evaluate_products.cpp
  Value multiply(const Value& a, const Value& b);
  Value multiply_over_rows(const Value& a, const Value& b);
  Value multiply_sparse(const Value& a, const Value& b);
  Value divide(const std::string& function, const Value& a, const Value& b);
  Value substitute(const Value& factors, Factors kind, const Value& dividend, bool is_left);

  std::deque<Small> smalls_;
  std::deque<Step> steps_;
  std::map<std::string, Values> known_steps_;  // So that what is written twice is one step.
};

Value local(const Matrix& matrix);
bool is_colon(const Value& value);
/// Whether it is `:`, or `1:n` of the split dimension.
bool takes_all(const Value& value);

}  // namespace scfree::translate::matlab
