#include "c/syntax.hpp"

#include <algorithm>

namespace scfree::translate::c {
namespace {

constexpr int max_depth = 1000;

bool is_transparent(const Syntax& node) {
  return node.kind == CXCursor_ParenExpr || node.is_implicit_cast();
}

bool is_in_main_file(CXSourceLocation location, const Unit& unit) {
  CXFile file = nullptr;
  clang_getExpansionLocation(location, &file, nullptr, nullptr, nullptr);
  return file != nullptr && text_of(clang_getFileName(file)) == unit.path();
}

}  // namespace

bool Syntax::is_implicit_cast() const {
  return kind == CXCursor_UnexposedExpr && children.size() == 1 &&
         clang_equalRanges(clang_getCursorExtent(cursor),
                           clang_getCursorExtent(children[0]->cursor)) != 0;
}

const Syntax& Syntax::bare() const { return is_transparent(*this) ? children[0]->bare() : *this; }

const Syntax* Syntax::user() const {
  return parent != nullptr && is_transparent(*parent) ? parent->user() : parent;
}

bool Syntax::is_within(const Syntax& ancestor) const {
  return this == &ancestor || (parent != nullptr && parent->is_within(ancestor));
}

void Syntax::for_each(const std::function<void(const Syntax&)>& visit) const {
  visit(*this);
  if (length != nullptr) length->for_each(visit);
  for (const Syntax* child : children) child->for_each(visit);
}

bool Syntax::has(const std::function<bool(const Syntax&)>& test) const {
  bool found = false;
  for_each([&](const Syntax& node) { found = found || test(node); });
  return found;
}

bool Syntax::owns_its_text() const {
  if (!is_in_main_file) return false;
  for (const Syntax* node = this; node->parent != nullptr; node = node->parent) {
    if (node->parent->span == span && !node->parent->is_implicit_cast()) return false;
    for (const Syntax* sibling : node->parent->children) {
      const bool shares_type = node->kind == CXCursor_VarDecl || node->kind == CXCursor_ParmDecl;
      if (sibling != node && sibling->span.overlaps(span) && !shares_type) return false;
    }
  }
  return true;
}

Tree::Tree(const Unit& unit) : unit_(&unit) {
  const std::vector<CXCursor> all = children_of(unit.root());
  for (const CXCursor& cursor : all) {
    const CXSourceRange extent = clang_getCursorExtent(cursor);
    if (cursor.kind == CXCursor_MacroExpansion &&
        is_in_main_file(clang_getRangeStart(extent), unit))
      macro_ends_[offset_of(clang_getRangeStart(extent))] = offset_of(clang_getRangeEnd(extent));
  }
  for (const CXCursor& cursor : all) {
    if (clang_isDeclaration(cursor.kind) != 0 && !is_in_system_header(cursor))
      declarations_.push_back(add(cursor, nullptr));
  }
}

Syntax* Tree::add(CXCursor cursor, const Syntax* parent) {
  const CXSourceLocation start = clang_getRangeStart(clang_getCursorExtent(cursor));
  Syntax& node =
      nodes_.emplace_back(Syntax{.cursor = cursor,
                                 .kind = cursor.kind,
                                 .type = clang_getCanonicalType(clang_getCursorType(cursor)),
                                 .origin = origin_of(start),
                                 .span = span_of(cursor),
                                 .is_in_main_file = is_in_main_file(start, *unit_),
                                 .parent = parent});
  int depth = 0;
  for (const Syntax* above = parent; above != nullptr; above = above->parent) ++depth;
  if (depth > max_depth) refuse(node.origin, "the code is nested more than {} deep", max_depth);

  if (node.kind == CXCursor_DeclRefExpr || node.kind == CXCursor_MemberRefExpr) {
    Entity* entity = entity_of(clang_getCursorReferenced(cursor));
    entity->references.push_back(&node);
    node.entity = entity;
  } else if (clang_isDeclaration(node.kind) != 0) {
    Entity* entity = entity_of(cursor);
    // clang_isCursorDefinition denies it of all but the first variable of a declaration.
    if (clang_equalCursors(clang_getCursorDefinition(cursor), cursor) != 0)
      entity->definition = &node;
    node.entity = entity;
  }
  for (const CXCursor& part : parts_of(cursor, node)) node.children.push_back(add(part, &node));
  return &node;
}

/// Leaves out what is part of a type, or is never evaluated.
std::vector<CXCursor> Tree::parts_of(CXCursor cursor, Syntax& node) {
  std::vector<CXCursor> parts = children_of(cursor);
  std::erase_if(parts, [](const CXCursor& part) {
    return clang_isAttribute(part.kind) != 0 || part.kind == CXCursor_TypeRef;
  });
  switch (node.kind) {
    case CXCursor_VarDecl: {
      const CXCursor initializer = clang_Cursor_getVarDeclInitializer(cursor);
      const bool is_initialized = clang_Cursor_isNull(initializer) == 0;
      if (node.type.kind == CXType_VariableArray && !parts.empty())
        node.length = add(parts.back(), &node);
      return is_initialized ? std::vector{initializer} : std::vector<CXCursor>{};
    }
    case CXCursor_CStyleCastExpr:
    case CXCursor_CompoundLiteralExpr:
      return {parts.back()};
    case CXCursor_FunctionDecl:
      std::erase_if(parts, [](const CXCursor& part) {
        return part.kind != CXCursor_ParmDecl && part.kind != CXCursor_CompoundStmt;
      });
      return parts;
    case CXCursor_UnaryExpr:
      return {};
    default:
      return clang_isDeclaration(node.kind) != 0 ? std::vector<CXCursor>{} : parts;
  }
}

Span Tree::span_of(CXCursor cursor) const {
  const CXSourceRange extent = clang_getCursorExtent(cursor);
  Span span{offset_of(clang_getRangeStart(extent)), offset_of(clang_getRangeEnd(extent))};
  // What ends in a macro's argument is said to end where the macro's use begins.
  unsigned written = 0;
  clang_getFileLocation(clang_getRangeEnd(extent), nullptr, nullptr, nullptr, &written);
  if (written != span.end && macro_ends_.contains(span.end)) span.end = macro_ends_.at(span.end);
  return span;
}

Entity* Tree::entity_of(CXCursor declaration) {
  const CXCursor first = clang_getCanonicalCursor(declaration);
  const unsigned hash = clang_hashCursor(first);
  for (auto [next, end] = entities_.equal_range(hash); next != end; ++next) {
    if (clang_equalCursors(next->second.cursor, first) != 0) return &next->second;
  }
  return &entities_.emplace(hash, Entity{first, name_of(first)})->second;
}

bool Tree::is_readable(const Syntax& function) const {
  return std::ranges::count(readable_, &function) > 0;
}

}  // namespace scfree::translate::c
