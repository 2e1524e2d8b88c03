#include "c/types.hpp"

#include <memory>

namespace scfree::translate::c {

std::optional<Type> number_type(CXType type) {
  switch (type.kind) {
    case CXType_Char_S:
    case CXType_SChar:
      return Type::i8;
    case CXType_Bool:
    case CXType_Char_U:
    case CXType_UChar:
      return Type::u8;
    case CXType_Short:
      return Type::i16;
    case CXType_UShort:
      return Type::u16;
    case CXType_Int:
      return Type::i32;
    case CXType_UInt:
      return Type::u32;
    case CXType_Long:
    case CXType_LongLong:
      return Type::i64;
    case CXType_ULong:
    case CXType_ULongLong:
      return Type::u64;
    case CXType_Float:
      return Type::f32;
    case CXType_Double:
      return Type::f64;
    case CXType_Enum:
      return number_type(
          clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type))));
    default:
      return std::nullopt;
  }
}

bool is_array(CXType type) {
  return type.kind == CXType_ConstantArray || type.kind == CXType_VariableArray ||
         type.kind == CXType_IncompleteArray;
}

CXType pointee_of(CXType type) {
  return clang_getCanonicalType(is_array(type) ? clang_getArrayElementType(type)
                                               : clang_getPointeeType(type));
}

bool is_same_type(CXType a, CXType b) {
  if (is_record(a) && is_record(b))
    return clang_equalCursors(clang_getTypeDeclaration(a), clang_getTypeDeclaration(b)) != 0;
  if (a.kind != b.kind || clang_getArraySize(a) != clang_getArraySize(b)) return false;
  return !(is_array(a) || is_pointer(a)) || is_same_type(pointee_of(a), pointee_of(b));
}

std::vector<CXCursor> fields_of(CXType record) {
  std::vector<CXCursor> fields;
  clang_Type_visitFields(
      record,
      [](CXCursor field, CXClientData all) {
        static_cast<std::vector<CXCursor>*>(all)->push_back(field);
        return CXVisit_Continue;
      },
      &fields);
  return fields;
}

CXType type_of(CXCursor cursor) { return clang_getCanonicalType(clang_getCursorType(cursor)); }

std::string spelling_of(CXType type) { return text_of(clang_getTypeSpelling(type)); }

Expr constant_of(CXCursor cursor) {
  const std::optional<Type> type = number_type(type_of(cursor));
  const std::unique_ptr<void, void (*)(CXEvalResult)> result(clang_Cursor_Evaluate(cursor),
                                                             clang_EvalResult_dispose);
  if (!type || !result) return nullptr;
  const CXEvalResultKind kind = clang_EvalResult_getKind(result.get());
  if (kind == CXEval_Int) return integer(clang_EvalResult_getAsLongLong(result.get()), *type);
  return kind == CXEval_Float && is_floating(*type)
             ? real(clang_EvalResult_getAsDouble(result.get()), *type)
             : nullptr;
}

}  // namespace scfree::translate::c
