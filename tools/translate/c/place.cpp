#include "c/place.hpp"

#include "c/types.hpp"

namespace scfree::translate::c {
namespace {

Expr as_index(const Expr& value) {
  return convert(value, promoted(value->type) == Type::i32 ? Type::i32 : Type::i64);
}

/// The units of its alignment that one value of `type` fills.
Expr units_of(CXType type, const Origin& origin) {
  const long long size = clang_Type_getSizeOf(type);
  if (size <= 0 || type.kind == CXType_VariableArray)
    refuse(origin, "only an array's first dimension may be variable; index a flat array instead");
  return integer(size / clang_Type_getAlignOf(type));
}

}  // namespace

Place Storage::start(CXType element) {
  return {.type = element, .storage = this, .index = integer(0), .member = "", .is_in_array = true};
}

std::string name_at(const Place& place) {
  return place.path.substr(std::min(place.path.find_first_not_of(":*("), place.path.size()));
}

Place advanced(const Place& place, const Expr& count, const Origin& origin) {
  if (place.storage == nullptr) {
    if (integer_in(count) == 0) return place;
    if (place.is_null()) refuse(origin, "this pointer is null");
    if (place.object->entity != nullptr)
      refuse(origin, "`{}` is one variable, but is indexed as an array", place.object->name);
    refuse(origin, "`{0}` has no length; list it in the pragma, as arrays({0}[n])",
           place.object->name);
  }
  Place moved = place;
  moved.index = binary(Op::add, place.index,
                       binary(Op::multiply, as_index(count), units_of(place.type, origin)));
  if (!place.is_in_array) moved.member.reset();
  return moved;
}

Place member_of(const Place& record, CXCursor field, const Origin& origin) {
  const std::string name = name_of(field);
  if (record.is_null()) refuse(origin, "this pointer is null");
  if (clang_getTypeDeclaration(record.type).kind != CXCursor_StructDecl || name.empty() ||
      clang_Cursor_isBitField(field) != 0)
    refuse(origin,
           "`{}` is no plain struct: it is a union, or has a bit-field or a nameless member",
           spelling_of(record.type));
  Place part = record;
  part.type = type_of(field);
  part.is_parameter = false;
  if (record.object != nullptr) {
    const bool is_pointee = record.path.starts_with('*') && !record.path.starts_with("**");
    part.path = is_pointee                     ? record.path.substr(1) + "->" + name
                : record.path.starts_with('*') ? "(" + record.path + ")." + name
                                               : record.path + "." + name;
    return part;
  }
  const long long unit = clang_Type_getAlignOf(part.type);
  const long long offset = clang_Cursor_getOffsetOfField(field) / 8;
  if (unit <= 0 || offset % unit != 0 || clang_Type_getAlignOf(record.type) < unit)
    refuse(origin, "`{}` is packed, so its members are not aligned", spelling_of(record.type));
  const Expr scaled =
      binary(Op::multiply, record.index, integer(clang_Type_getAlignOf(record.type) / unit));
  part.index = binary(Op::add, scaled, integer(offset / unit));
  if (part.member) *part.member += "." + name;
  part.is_in_array = false;
  return part;
}

Expr distance_between(const Place& from, const Place& to, const Origin& origin) {
  if (from.storage == nullptr || from.storage != to.storage)
    refuse(origin, "only pointers into the same array can be compared or subtracted");
  const Expr units = binary(Op::subtract, convert(to.index, Type::i64), from.index);
  return binary(Op::divide, units, units_of(from.type, origin));
}

}  // namespace scfree::translate::c
