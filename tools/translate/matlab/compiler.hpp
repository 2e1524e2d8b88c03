// Runs a function's statements on symbolic values. The work is in compile_*.cpp, by subject.
#pragma once

#include <map>
#include <set>

#include "matlab/evaluator.hpp"
#include "matlab/syntax.hpp"

namespace scfree::translate::matlab {

/// Every function throws `Refusal` or `Retry`.
class Compiler {
 public:
  /// The argument `sparse`, if any, is taken to be a sparse matrix.
  Compiler(const File& file, Symbols& symbols, const std::set<Retry>& lessons, std::string sparse);

  void compile();

  const Evaluator& evaluator() const { return evaluator_; }
  /// Each variable's shape, at its first assignment.
  const std::vector<std::pair<std::string, std::string>>& shapes() const { return shapes_; }
  /// The split axis of each argument and of each result, or `no_axis`.
  const std::vector<int>& argument_axes() const { return argument_axes_; }
  const std::vector<int>& result_axes() const { return result_axes_; }

 private:
  using Variables = std::map<std::string, Value>;

  /// One way to reach a place where several meet. Its scope can still take statements.
  struct Path {
    Scope* scope;
    Variables variables;
    Computed computed;
  };
  /// Where the jumps out of the statements in hand go.
  struct Targets {
    std::function<void()> on_break{};
    std::function<void()> on_continue{};
    std::function<void()> on_return{};
  };
  /// On a copy, since a jump may evaluate a condition whose calls replace the targets.
  static void take(const std::function<void()>& jump) { std::function<void()>{jump}(); }
  struct HostLoop;
  struct RowOutputs;
  /// The variables of a loop over the rows, and of the functions that it calls.
  struct RowFrame {
    std::map<std::string, Value> rows{};  ///< The tall arrays that it writes, by their old values.
    NameSet fixed{};      ///< Those that stay in one place: these, and the reductions.
    NameSet constants{};  ///< Those that one statement assigns.
    std::vector<std::pair<std::string, Matrix>> places{};  ///< The rest, by name.
    Expr row{};                                            ///< The value of its index.
  };

  // compile_statements.cpp
  void read_arguments();
  void write_results();
  void run(const Commands& commands);
  void run_assignment(const Command& command);
  void run_call(const Term& call);
  void run_branch(const Command& command);
  void choose_between(const Value& condition, const std::function<void()>& yes,
                      const std::function<void()>& no, const NameSet& live);
  void set(const std::string& name, const Value& value);
  Path here() const {
    return {evaluator_.schedule.scope, variables_, evaluator_.schedule.computed};
  }
  void go_to(const Path& path);
  void join(const std::vector<Path>& paths, const NameSet& live);
  Value joined_value(const std::string& name, const std::vector<Path>& paths);
  void write_to(const Handle& handle, const Value& value);

  // compile_terms.cpp
  Value evaluate(const Term& term) { return evaluate(term, 1).front(); }
  Values evaluate(const Term& term, std::size_t count);
  Values subscripts_of(const Term& term, const std::optional<Value>& array);
  Value evaluate_chain(const Term& term);
  Value evaluate_either(const Term& term);
  Value truth_of(const Value& value);
  Values call_function(const Function& function, const Values& arguments, std::size_t count);

  // compile_loops.cpp
  void run_loop(const Command& command);
  void run_host_loop(HostLoop& loop);
  void run_iteration(HostLoop& loop, const std::function<void()>& go_on);
  void check_carried(const HostLoop& loop, const std::string& name, const Value& at_head) const;
  void carry(HostLoop& loop, const Path& outside, const Variables& after);
  std::map<std::string, int> column_arrays(const Command& command, const Value& range);
  Value columns_from(const std::string& name, HostLoop& loop);

  // compile_rows.cpp
  void run_row_loop(const Command& command);
  /// A condition, with a fault if that is NaN.
  Expr test_in_row(const Term& term);
  void run_in_row(const Command& command);
  void run_loop_in_row(const Command& command);
  void assign_in_row(const Term& target, const Value& value);
  void set_in_row(const std::string& name, const Value& value);
  Block nested(const Commands& commands, std::vector<Variables>& ends);
  void meet(const std::vector<Variables>& ends, const NameSet& live);
  /// A jump, whose variables are added to `ends`.
  std::function<void()> jump_in_row(Statement jump, std::vector<Variables>& ends);
  /// Nothing unless `term` takes this row of a tall array.
  std::optional<Matrix> own_row(const Term& term);
  Matrix place_outside(const std::string& name, const Value& value, const Command& loop,
                       RowOutputs& outputs);
  void finish_row_loop(const Command& command, const RowLoop& loop, const RowOutputs& outputs,
                       const Variables& inside);
  Matrix row_input(const Value& array);
  Statement counting_in_row(const Command& command);
  void call_in_row(const Function& function, const Values& arguments);
  RowWriter& writer();

  const File* file_;
  const std::set<Retry>* lessons_;
  std::string sparse_;
  Evaluator evaluator_;
  Variables variables_;
  bool is_reachable_ = true;
  Targets targets_;
  std::vector<const Function*> callers_;
  std::size_t argument_count_ = 0;
  std::vector<std::function<Value()>> ends_;  // What `end` means, innermost last.
  std::set<const void*> looked_at_;  // The small values and steps that variables have given.
  RowFrame frame_;
  int labels_ = 0;
  int terms_ = 0;
  std::vector<std::pair<std::string, std::string>> shapes_;
  std::vector<int> argument_axes_;
  std::vector<int> result_axes_;
};

}  // namespace scfree::translate::matlab
