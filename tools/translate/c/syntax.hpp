// The user's declarations as a tree of our own, which unlike libclang's has parents and operators.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "c/unit.hpp"

namespace scfree::translate::c {

struct Syntax;

/// A variable, parameter, function or member: one for all of its declarations.
struct Entity {
  CXCursor cursor = clang_getNullCursor();
  std::string name;
  const Syntax* definition = nullptr;  ///< Null if the user's files have none.
  std::vector<const Syntax*> references{};

  bool is_parameter() const { return cursor.kind == CXCursor_ParmDecl; }
  bool is_variable() const { return is_parameter() || cursor.kind == CXCursor_VarDecl; }
  /// At file scope, or `static`.
  bool is_global() const { return clang_Cursor_hasVarDeclGlobalStorage(cursor) == 1; }
};

/// The children of a `for` are its four parts, null statements where one is left out. Those of a
/// variable are its initializer, if any; its length, if that is variable, is `length`.
struct Syntax {
  CXCursor cursor = clang_getNullCursor();
  CXCursorKind kind = CXCursor_NullStmt;
  CXType type{};  ///< Canonical.
  Origin origin;
  Span span;  ///< Whole uses of macros.
  bool is_in_main_file = false;
  std::string op{};  ///< An operator's spelling; "x++" and "x--" for those after their operand.
  const Entity* entity = nullptr;  ///< What it declares or names.
  const Syntax* parent = nullptr;
  const Syntax* length = nullptr;
  std::vector<const Syntax*> children{};

  const Syntax& operator[](std::size_t i) const { return *children.at(i); }
  bool is_implicit_cast() const;
  bool is_loop() const {
    return kind == CXCursor_ForStmt || kind == CXCursor_WhileStmt || kind == CXCursor_DoStmt;
  }
  /// Without the parentheses and implicit casts around an expression.
  const Syntax& bare() const;
  /// The nearest ancestor that is neither of those.
  const Syntax* user() const;
  const Syntax* outermost() const { return parent != nullptr ? parent->outermost() : this; }
  /// Also true of itself.
  bool is_within(const Syntax& ancestor) const;
  /// Calls `visit` on it and all below it, outer ones first.
  void for_each(const std::function<void(const Syntax&)>& visit) const;
  bool has(const std::function<bool(const Syntax&)>& test) const;
  /// Whether its text stands for it and nothing else, which a macro may prevent.
  bool owns_its_text() const;
};

class Tree {
 public:
  /// `unit` must outlive it.
  explicit Tree(const Unit& unit);

  /// Those at file scope, outside the system's headers.
  const std::vector<const Syntax*>& declarations() const { return declarations_; }

  /// Sets the operators, and places the parts of each `for`. `flags` are those of the unit.
  void read_operators(const std::vector<std::string>& flags);
  /// Whether that has succeeded for `function`.
  bool is_readable(const Syntax& function) const;

 private:
  Syntax* add(CXCursor cursor, const Syntax* parent);
  std::vector<CXCursor> parts_of(CXCursor cursor, Syntax& node);
  Span span_of(CXCursor cursor) const;
  Entity* entity_of(CXCursor declaration);

  const Unit* unit_;
  std::map<std::size_t, std::size_t> macro_ends_;  // By where each use of a macro begins.
  std::deque<Syntax> nodes_;
  std::unordered_multimap<unsigned, Entity> entities_;  // By hash.
  std::vector<const Syntax*> declarations_;
  std::vector<const Syntax*> readable_;
};

}  // namespace scfree::translate::c
