#include "c/as_cpp.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "c/types.hpp"
#include "c/uses.hpp"
#include "emit/names.hpp"

namespace scfree::translate::c {
namespace {

/// The headers of C that the library's own bring in, whether or not the user's file asks for them.
constexpr std::string_view implied_headers =
    "#include <ctype.h>\n#include <errno.h>\n#include <locale.h>\n#include <math.h>\n"
    "#include <pthread.h>\n#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
    "#include <string.h>\n#include <time.h>\n#include <unistd.h>\n#include <wchar.h>\n#include "
    "<wctype.h>\n";

constexpr std::array<std::pair<std::string_view, std::string_view>, 9> c_keywords{
    {{"restrict", "__restrict"},
     {"register", ""},
     {"typeof", "__typeof__"},
     {"_Bool", "bool"},
     {"_Alignas", "alignas"},
     {"_Alignof", "alignof"},
     {"_Noreturn", "__attribute__((noreturn))"},
     {"_Static_assert", "static_assert"},
     {"_Thread_local", "thread_local"}}};

void for_each_user_cursor(CXCursor parent, const std::function<void(CXCursor)>& visit) {
  for (const CXCursor& cursor : children_of(parent)) {
    if (is_in_system_header(cursor) && clang_isDeclaration(cursor.kind) != 0) continue;
    visit(cursor);
    for_each_user_cursor(cursor, visit);
  }
}

bool needs_cast(const Syntax& cast) {
  const Syntax& operand = cast[0].bare();
  if (is_pointer(cast.type) && is_pointer(cast[0].type))
    return pointee_of(cast[0].type).kind == CXType_Void &&
           pointee_of(cast.type).kind != CXType_Void && !is_null_constant(operand);
  const auto to = number_type(cast.type);
  const auto from = number_type(cast[0].type);
  if (!to || !from || is_same_type(cast.type, cast[0].type)) return false;
  // An enum that is unsigned in C promotes to int in C++.
  if (cast[0].type.kind == CXType_Enum && cast.type.kind == CXType_UInt)
    return cast.parent->kind == CXCursor_BinaryOperator ||
           cast.parent->kind == CXCursor_UnaryOperator;
  if (cast.type.kind == CXType_Enum)
    return operand.entity == nullptr || operand.entity->cursor.kind != CXCursor_EnumConstantDecl;
  const bool is_in_braces =
      cast.parent->kind == CXCursor_InitListExpr ||
      (cast.parent->type.kind == CXType_Void && cast.parent->kind == CXCursor_UnexposedExpr);
  const bool is_plain_constant =
      constant_of(cast[0].cursor) && (is_floating(*to) || integer_in(constant_of(cast[0].cursor)) ==
                                                              integer_in(constant_of(cast.cursor)));
  return is_in_braces && !holds(*to, *from) && !is_plain_constant;
}

/// `float x[n]` and `float x[restrict]` become `float x[]`.
void empty_brackets(const Syntax& parameter, const std::vector<Token>& tokens, Edits& edits) {
  auto token = std::ranges::find_if(
      tokens, [&](const Token& one) { return parameter.span.holds(one.span) && one.text == "["; });
  if (token == tokens.end()) return;
  const std::size_t begin = token->span.end;
  for (int depth = 1; depth > 0 && ++token != tokens.end();)
    depth += token->text == "[" ? 1 : token->text == "]" ? -1 : 0;
  if (token != tokens.end()) edits.replace({begin, token->span.begin}, "");
}

/// A constant at file scope is the file's own in C++, and everybody's in C.
bool needs_extern(const Syntax& variable) {
  CXType type = variable.type;
  while (is_array(type) && clang_isConstQualifiedType(type) == 0) type = pointee_of(type);
  return variable.kind == CXCursor_VarDecl && clang_isConstQualifiedType(type) != 0 &&
         !variable.children.empty() && clang_Cursor_getStorageClass(variable.cursor) == CX_SC_None;
}

void redirect_includes(const Unit& unit, const std::filesystem::path& folder, Edits& edits) {
  namespace fs = std::filesystem;
  const std::vector<Token> tokens = unit.tokens();
  const fs::path home = fs::absolute(unit.path()).parent_path();
  for (std::size_t i = 2; i < tokens.size(); ++i) {
    const std::string& name = tokens[i].text;
    if (tokens[i - 2].text != "#" || tokens[i - 1].text != "include" || !name.starts_with('"'))
      continue;
    const fs::path header = home / name.substr(1, name.size() - 2);
    if (fs::exists(header))
      edits.replace(tokens[i].span, '"' + fs::relative(header, folder).string() + '"');
  }
}

/// C++ would choose another function for a float, or for `abs` of a double.
std::set<std::string> overload_macros(const Tree& tree) {
  std::set<std::string> macros;
  const auto note = [&](const Syntax& call) {
    const Entity* callee = callee_of(call);
    if (callee == nullptr || !is_in_system_header(callee->cursor) || callee->name.starts_with("__"))
      return;
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    bool converts = false;
    for (std::size_t i = 1; i < call.children.size(); ++i) {
      const CXType type = clang_getCanonicalType(
          clang_getArgType(type_of(callee->cursor), static_cast<unsigned>(i - 1)));
      if (type.kind == CXType_Invalid) return;
      parameters.emplace_back(1, static_cast<char>('a' + i - 1));
      const bool is_overloaded =
          type.kind == CXType_Double ||
          (type.kind == CXType_Int && (callee->name == "abs" || callee->name == "div"));
      arguments.push_back(
          is_overloaded ? fmt::format("static_cast<{}>({})", spelling_of(type), parameters.back())
                        : parameters.back());
      converts = converts || (is_overloaded && !is_same_type(type, call[i].bare().type));
    }
    if (converts && clang_isFunctionTypeVariadic(type_of(callee->cursor)) == 0)
      macros.insert(fmt::format("#define {0}({1}) {0}({2})\n", callee->name,
                                fmt::join(parameters, ", "), fmt::join(arguments, ", ")));
  };
  for (const Syntax* declaration : tree.declarations()) declaration->for_each(note);
  return macros;
}

/// The names that the user declares, and that C++ or its headers have taken.
std::set<std::string> taken_names(const Unit& unit, const std::vector<std::string>& flags) {
  std::set<std::string> of_headers;
  std::vector<std::string> with_extensions = flags;
  with_extensions.emplace_back("-D_GNU_SOURCE");
  const Unit headers("headers.c", std::string(implied_headers), with_extensions);
  for (const CXCursor& cursor : children_of(headers.root())) {
    if (cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_VarDecl ||
        cursor.kind == CXCursor_TypedefDecl)
      of_headers.insert(name_of(cursor));
  }
  std::set<std::string> taken;
  for_each_user_cursor(unit.root(), [&](CXCursor cursor) {
    if (clang_isDeclaration(cursor.kind) == 0 ||
        is_in_system_header(clang_getCanonicalCursor(cursor)))
      return;
    const std::string name = name_of(cursor);
    const bool is_symbol = cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_VarDecl;
    const bool is_exported = is_symbol && clang_getCursorLinkage(cursor) == CXLinkage_External;
    const bool is_local = cursor.kind == CXCursor_FieldDecl || cursor.kind == CXCursor_ParmDecl ||
                          clang_getCursorSemanticParent(cursor).kind == CXCursor_FunctionDecl;
    if (is_exported && is_cpp_keyword(name))
      refuse(origin_of(clang_getCursorLocation(cursor)),
             "`{}` is a keyword of C++; rename it, or make it static", name);
    if (is_cpp_keyword(name) || (!is_exported && !is_local &&
                                 (of_headers.contains(name) || name == "std" || name == "scfree")))
      taken.insert(name);
  });
  return taken;
}

using Sizes = std::set<std::tuple<std::string, int, std::int64_t>>;

Sizes sizes_in(const Unit& unit) {
  Sizes sizes;
  for_each_user_cursor(unit.root(), [&](CXCursor cursor) {
    const Expr size = cursor.kind == CXCursor_UnaryExpr ? constant_of(cursor) : nullptr;
    const Origin origin = origin_of(clang_getCursorLocation(cursor));
    if (size)
      sizes.emplace(std::filesystem::path(origin.file).filename().string(), origin.line,
                    size->integer);
  });
  return sizes;
}

bool is_variably_sized(CXType type) {
  return type.kind == CXType_VariableArray ||
         ((is_array(type) || is_pointer(type)) && is_variably_sized(pointee_of(type)));
}

}  // namespace

void edit_for_cpp(const Unit& unit, const Tree& tree, const std::filesystem::path& folder,
                  Edits& edits) {
  const std::vector<Token> tokens = unit.tokens();
  std::set<std::size_t> externs;
  for (const Syntax* declaration : tree.declarations()) {
    if (!declaration->is_in_main_file) continue;
    if (needs_extern(*declaration) && externs.insert(declaration->span.begin).second)
      edits.insert(declaration->span.begin, "extern ");
    // C++ would not export it unless it had a call that is not inlined.
    if (clang_Cursor_isFunctionInlined(declaration->cursor) != 0 &&
        declaration->entity->definition == declaration &&
        clang_getCursorLinkage(declaration->cursor) == CXLinkage_External)
      edits.insert(declaration->span.begin, "__attribute__((used)) ");
    declaration->for_each([&](const Syntax& node) {
      if (node.kind == CXCursor_ParmDecl && is_array(node.type))
        empty_brackets(node, tokens, edits);
      if (!node.is_implicit_cast() || !needs_cast(node) || !node.owns_its_text()) return;
      edits.insert(node.span.begin,
                   fmt::format("({})(", spelling_of(clang_getCursorType(node.cursor))));
      edits.insert(node.span.end, ")");
    });
  }
  redirect_includes(unit, folder, edits);
}

std::string cpp_preamble(const Unit& unit, const Tree& tree,
                         const std::vector<std::string>& flags) {
  std::set<std::string> macros = overload_macros(tree);
  for (const std::string& name : taken_names(unit, flags))
    macros.insert(fmt::format("#define {0} {0}_in_c\n", name));
  for (const Token& token : unit.user_tokens()) {
    const auto* keyword =
        std::ranges::find(c_keywords, token.text, [](const auto& pair) { return pair.first; });
    if (keyword != c_keywords.end())
      macros.insert(fmt::format("#define {} {}\n", keyword->first, keyword->second));
  }
  // The system's headers come before those macros.
  std::string headers;
  for_each_user_cursor(unit.root(), [&](CXCursor cursor) {
    if (cursor.kind != CXCursor_InclusionDirective || is_in_system_header(cursor)) return;
    const std::string line = fmt::format("#include <{}>\n", name_of(cursor));
    if (name_of(cursor) == "mpi.h")
      headers.insert(0, "#define OMPI_SKIP_MPICXX 1\n#define MPICH_SKIP_MPICXX 1\n");
    const std::vector<std::string> own = unit.user_files();
    if (!macros.empty() &&
        std::ranges::count(own, text_of(clang_getFileName(clang_getIncludedFile(cursor)))) == 0 &&
        headers.find(line) == std::string::npos)
      headers += line;
  });
  return fmt::format("{}{}", headers, fmt::join(macros, ""));
}

void check_as_cpp(const Unit& unit, const std::string& text, const std::filesystem::path& folder,
                  const std::vector<std::string>& loops, std::vector<std::string> flags) {
  // The library's headers need a newer compiler than libclang may be, so these stand in for them.
  std::string stand_ins =
      std::string(implied_headers) +
      "namespace scfree::translated {\n"
      "struct Memory { Memory(const char*, const void*, long); const void* begin; long start; };\n"
      "void count_call();\n"
      "template <int Count> Memory around(const char*, const void*, const Memory (&)[Count]);\n}\n";
  for (const std::string& loop : loops) stand_ins += loop;
  flags.insert(flags.end(), {"-xc++", "-std=gnu++20", "-nostdinc++", "-Werror=c99-designator",
                             "-Werror=reorder-init-list", "-Werror=c11-extensions",
                             "-Wno-error=c++11-narrowing"});
  const Unit cpp((folder / "scfree-output.cpp").string(), stand_ins + text, flags);
  constexpr std::string_view advice =
      "the output is C++, so change this or move it to another file";
  cpp.for_each_error([&](CXSourceLocation place, const std::string& problem) {
    if (clang_Location_isInSystemHeader(place) == 0)
      refuse(origin_of(place), "{}; {}", problem, advice);
  });
  for_each_user_cursor(cpp.root(), [&](CXCursor cursor) {
    const bool is_array_literal =
        cursor.kind == CXCursor_CompoundLiteralExpr && is_array(type_of(cursor));
    if (is_array_literal ||
        (clang_isDeclaration(cursor.kind) != 0 && type_of(cursor).kind == CXType_Complex))
      refuse(origin_of(clang_getCursorLocation(cursor)), "C++ has no {}; {}",
             is_array_literal ? "literals of arrays" : "`complex` of C's kind", advice);
    if (cursor.kind == CXCursor_ParmDecl && is_variably_sized(type_of(cursor)))
      refuse(origin_of(clang_getCursorLocation(cursor)),
             "C++ has no parameters of variable length; {}", advice);
  });
  const Sizes in_c = sizes_in(unit);
  for (const auto& [file, line, size] : sizes_in(cpp)) {
    const auto next = in_c.lower_bound({file, line, 0});
    const bool is_users =
        next != in_c.end() && std::get<0>(*next) == file && std::get<1>(*next) == line;
    if (is_users && !in_c.contains({file, line, size}))
      refuse({file, line}, "this size differs in C++; {}", advice);
  }
}

}  // namespace scfree::translate::c
