// Where a C object is. Structs and arrays are taken apart, so that the IR has only numbers.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "c/syntax.hpp"
#include "c/types.hpp"
#include "ir/statement.hpp"

namespace scfree::translate::c {

struct Object;
struct Place;

/// An array of any type.
struct Storage {
  std::string name;
  Expr bytes{};
  const Array* outer = nullptr;
  std::map<Type, const Array*> local{};  ///< Else one for each type of its numbers.
  Expr is_present{};                     ///< If the pointer to it may be null.

  Place start(CXType element);
};

/// An lvalue, or what a pointer points to: a named part of an object, an element of a storage, or
/// for a null pointer neither.
struct Place {
  CXType type{};
  Object* object = nullptr;
  std::string path{};  ///< Within `object`; C++ for it, if that is outer.
  Storage* storage = nullptr;
  Expr index{};  ///< In units of the alignment of `type`.
  /// The members that lead to it from an element of `storage`, where it cannot leave those.
  std::optional<std::string> member{};
  bool is_in_array = false;   ///< Whether pointer arithmetic stays within that member.
  bool is_parameter = false;  ///< libclang gives one that is written as an array that type.

  bool holds_pointer() const { return is_pointer(type) || (is_parameter && is_array(type)); }
  bool is_null() const { return object == nullptr && storage == nullptr; }
};

struct Pointer {
  Place target{};
  bool is_set = false;
  bool may_be_null = false;
};

/// A variable, or what a pointer without a length points to. Its parts are made at first use.
struct Object {
  const Entity* entity = nullptr;  ///< Null unless it is a variable of the source.
  std::string name;
  bool is_outer = false;
  bool may_alias = false;
  bool is_read_later = false;
  std::string guard{};  ///< C++ for whether the pointers that lead to it are set.
  Expr bytes{};         ///< Of a variable-length array.
  std::map<std::string, Expr> numbers{};
  std::map<std::string, Storage*> arrays{};
  std::map<std::string, Pointer> pointers{};
};

/// For messages.
std::string name_at(const Place& place);
/// `count` elements further.
Place advanced(const Place& place, const Expr& count, const Origin& origin);
Place member_of(const Place& record, CXCursor field, const Origin& origin);
/// How many elements lie from `from` to `to`.
Expr distance_between(const Place& from, const Place& to, const Origin& origin);

}  // namespace scfree::translate::c
