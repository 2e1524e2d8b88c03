// Turns main loops into IR. The work is in lower_*.cpp, by subject.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <span>

#include "analysis/plan.hpp"
#include "c/place.hpp"
#include "c/pragma.hpp"
#include "c/uses.hpp"

namespace scfree::translate::c {

struct LoweredLoop {
  Loop loop;
  bool keeps_start = false;  ///< Whether the host must run the first part of the `for`.
  std::string ending{};      ///< C++ that gives the index its last value, where that is read.
};

/// The loops of one lowerer share their symbols. Every function throws `Refusal`.
class Lowerer {
 public:
  Lowerer(const Tree& tree, const Mark& mark, std::vector<const Syntax*> loops, Symbols& symbols);

  LoweredLoop lower(const Syntax& loop);
  /// C++ that moves a counter on, after its loop.
  std::string ending_of(const Counter& counter) const;
  /// C++ for the start of the function, which records the arrays whose pointers or lengths change.
  const std::set<std::string>& records() const { return records_; }

 private:
  /// A `for` in IR, before it is known to count.
  struct ForParts {
    Block start;
    Block before_test;
    Expr test;
    Block body;
    Block step;
  };
  /// The labels that `break` and `continue` jump to. A `break` without one leaves a loop.
  struct Exits {
    int on_break = 0;
    int on_continue = 0;
    int on_return = 0;
    Place result{};
  };

  // lower_statements.cpp
  void statement(const Syntax& node);
  Block block_of(const std::function<void()>& lower);
  void add(Statement one);
  void declare(const Syntax& variable);
  void lower_if(const Syntax& node);
  void lower_switch(const Syntax& node);
  void lower_exit(const Syntax& node);
  Block labelled(int label, const Exits& exits, const std::function<void()>& lower);

  // lower_loops.cpp
  void inner_loop(const Syntax& node);
  ForParts parts_of(const Syntax& loop, bool with_start);
  std::optional<Statement> counted(ForParts parts, const Origin& origin, Block& before,
                                   Expr& index);

  // lower_expressions.cpp
  Expr value(const Syntax& node);
  Expr test(const Syntax& node);
  void discard(const Syntax& node);
  Expr unary_value(const Syntax& node);
  Expr binary_value(const Syntax& node);
  Expr pointer_relation(const Syntax& node);
  Expr modification(const Syntax& node, bool is_used);
  Expr conditional(const Expr& condition, const std::function<Expr()>& yes,
                   const std::function<Expr()>& no, const Origin& origin);
  Expr saved(const Expr& value, std::string name, const Origin& origin);

  // lower_places.cpp
  Place place(const Syntax& node);
  Place pointer(const Syntax& node);
  Place moved_pointer(const Syntax& node);
  Place first_element(const Place& array, const Origin& origin);
  Place local(const Entity* entity, const std::string& name, CXType type);
  Expr number_at(const Place& place, const Origin& origin);
  Pointer& pointer_at(const Place& place, const Origin& origin);
  Expr is_present(const Syntax& node);
  void set_pointer(const Place& variable, Place target, const Origin& origin);
  void initialize(const Place& target, const Syntax& source);
  void initialize_from_list(const Place& target, const Syntax& list);
  /// Zeros without a `source`.
  void copy(const Place& target, const std::optional<Place>& source, const Origin& origin);
  void copy_elements(const Place& target, const std::optional<Place>& source, const Expr& count,
                     const Origin& origin);

  // lower_calls.cpp
  Expr call_value(const Syntax& node);
  Place inline_call(const Syntax& node);
  Expr substitute_call(const Syntax& node);
  Expr result_of(std::span<const Syntax* const> statements, CXType type);
  Expr library_call(const Syntax& node);
  void memory_call(const Syntax& node);
  const Syntax& enter(const Syntax& call);

  // lower_outer.cpp
  Place outer_place(const Entity& entity, CXType type);
  Expr outer_number(const Place& place);
  Storage* outer_array(const Place& place, const Origin& origin);
  Pointer outer_pointer(const Place& place, const Origin& origin);
  std::optional<Place> fixed_target(const Place& place);
  Storage* allocation(const Entity& variable, const Syntax& call, CXType element);
  Storage* listed(const Listing& listing);
  Storage* outer_storage(const std::string& name, std::string memory, const Expr& bytes,
                         bool is_read_later, const Listing* listing = nullptr);
  const Listing* listing_of(const Place& place);
  std::string record_of(const Listing& listing);
  void find_roots(const Entity& variable, Entities& seen, std::vector<std::string>& roots);
  Expr presence_of(const std::string& name, const std::string& pointer);
  /// What `lower` gives, if that is in the subset and needs no statement; else null.
  Expr attempted(const std::function<Expr()>& lower);
  /// The same, if it also `is_settled`: the same throughout the function.
  Expr settled(const std::function<Expr()>& lower);
  bool is_settled(const Expr& value) const;
  bool is_scratch(const Entity& variable) const;
  /// Whether the function changes no parameter in it, and hides nothing.
  bool is_fixed(const Syntax& expression) const;
  bool is_in_loops(const Syntax& node) const;

  const Tree* tree_;
  const Mark* mark_;
  std::vector<const Syntax*> loops_;
  Symbols* symbols_;
  Block* block_ = nullptr;  // Where statements go.
  std::size_t size_ = 0;    // Of all the IR so far.
  Exits exits_;
  int labels_ = 0;
  std::vector<const Entity*> callers_;
  std::deque<Object> objects_;
  std::deque<Storage> storages_;
  std::map<const Entity*, Place> places_;
  std::map<const Listing*, Storage*> listed_;
  std::map<const Variable*, Place> moving_;  // The outer pointers, by their offsets.
  Entities resolving_;
  SymbolSet settled_;
  std::set<std::string> records_;
};

/// The type of number, or a refusal.
Type type_for(CXType type, const Origin& origin);
/// As an assignment converts it.
Expr converted(const Expr& value, CXType type, const Origin& origin);

}  // namespace scfree::translate::c
