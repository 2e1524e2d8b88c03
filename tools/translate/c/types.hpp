// Questions about C's types, which are all canonical here.
#pragma once

#include <optional>
#include <vector>

#include "c/unit.hpp"
#include "ir/expression.hpp"

namespace scfree::translate::c {

/// Nothing unless a device has such numbers. A `bool` is stored as `u8`.
std::optional<Type> number_type(CXType type);
bool is_array(CXType type);
inline bool is_pointer(CXType type) { return type.kind == CXType_Pointer; }
inline bool is_record(CXType type) { return type.kind == CXType_Record; }
/// Of a pointer, or an array's element.
CXType pointee_of(CXType type);
/// But for `const`.
bool is_same_type(CXType a, CXType b);
std::vector<CXCursor> fields_of(CXType record);
CXType type_of(CXCursor cursor);
std::string spelling_of(CXType type);
/// The value that the compiler computes for an expression or a constant variable, or null.
Expr constant_of(CXCursor cursor);

}  // namespace scfree::translate::c
