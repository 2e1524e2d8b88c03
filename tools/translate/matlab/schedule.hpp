// Orders the host's statements and the passes over the rows, and fuses what can share a pass.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "matlab/value.hpp"

namespace scfree::translate::matlab {

using Handles = std::set<const Handle*>;

/// Something that a pass does for each row.
struct Task {
  int line = 0;
  std::string purpose;  ///< For a person.
  Values operands;
  Part filter{};
  /// Combines the operands' rows into `totals`.
  std::function<void(RowWriter& writer, const Matrices& operands, const Matrix& totals)> add{};
  Shape shape{};  ///< Of the totals.
  std::string start = "0";
  std::string finish{};  ///< A function for the host to apply to the totals.
  Handles awaited{};     ///< What it needs beside its operands.
  Handle* totals = nullptr;
  const Scope* loop = nullptr;  ///< If it is done for all of that loop's iterations at once.
  Step* effects = nullptr;      ///< A loop over the rows, whose reductions it runs.
};

struct Pass {
  const Scope* scope = nullptr;
  std::vector<Task> tasks{};
  std::vector<std::pair<Part, Handle*>> loads{};  ///< What an earlier pass has kept.
  struct Store {
    Value value;
    Handle* handle;
  };
  std::vector<Store> stores{};
};

struct Line {
  std::string text{};
  const Handle* only_sets = nullptr;  ///< If it can go where nothing reads that.
  Pass* pass = nullptr;
  const Scope* block = nullptr;  ///< After `text`.
};

/// A block of the generated function.
struct Scope {
  Scope* parent = nullptr;
  bool is_loop = false;
  bool is_attached = false;  ///< Until then, what its parent gets comes before it.
  Small* index = nullptr;    ///< Of a loop over `1:count`.
  Size count{};
  int line = 0;
  std::vector<Line> lines{};
  Pass* open = nullptr;         ///< Comes after the lines, and can still take tasks.
  std::vector<Line> waiting{};  ///< For that.
  std::string jump{};           ///< Its last statement.

  bool contains(const Scope* other) const {
    return other != nullptr && (other == this || contains(other->parent));
  }
};

/// The passes that have surely run, by the steps that they have computed.
using Computed = std::map<const Step*, Pass*>;

class Schedule {
 public:
  explicit Schedule(Sizes& sizes) : sizes_(&sizes), scope(&scopes_.emplace_back()) {}

  Handle* handle(std::string type, std::string name);
  /// Adds a statement, which waits if a handle that it names does.
  void line(std::string text, const std::vector<Handle*>& sets = {}, bool is_removable = false);
  Scope* child(bool is_loop = false);
  /// Adds `block` to its parent, under `heading`.
  void attach(Scope* block, std::string heading);

  /// Adds a block that ends in `jump`, and returns it. Without a `heading` it always runs.
  Scope* block_for_jump(std::string jump, std::string heading = {});
  /// Makes the next statement come after all so far, even those that wait for a pass.
  void keep_order() { flush(*scope); }
  void label(const std::string& name);
  /// Whether a statement or a pass so far reads `handle`.
  bool is_read(const Handle& handle) const;

  /// Returns C++ for the totals. The task leaves the loops that it can.
  std::string reduce(Task task);
  /// Runs the reductions of a loop over the rows, which change `sets`.
  void run(Task task, const std::vector<Handle*>& sets);
  /// Returns an array with all the rows of `value`.
  Handle* store(const Value& value, int line);

  const Scope& root() const { return scopes_.front(); }
  const std::deque<Handle>& handles() const { return handles_; }
  /// Runs every pass that is still open.
  void finish();

 private:
  void flush(Scope& block);
  Pass* place(Task task, Scope* block, const Handles& needs);
  void visit(const Value& value, Pass& pass, const Scope* varying, std::set<const Step*>& seen);
  void compute_invariants(const Value& value, const Scope* loop, int line,
                          std::set<const Step*>& seen);
  Handle* kept(const Value& value, Pass& pass);
  Scope* open_loop_around(Scope* block) const;

  Sizes* sizes_;
  std::deque<Handle> handles_;
  std::deque<Scope> scopes_;
  std::deque<Pass> passes_;
  Handles needed_;  // By passes.

 public:
  Scope* scope;  ///< Where statements go.
  Computed computed;
};

/// Every host variable that computing `value` for a row reads.
Handles needs_of(const Value& value);
/// Whether it differs between the iterations of `loop`.
bool varies_in(const Value& value, const Scope* loop);
Value value_of(const Part& part);

}  // namespace scfree::translate::matlab
