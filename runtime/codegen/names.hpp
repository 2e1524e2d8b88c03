// The names of the function language, and what each name in a user's text stands for.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include <scfree/detail/source.hpp>

#include "codegen/syntax.hpp"

namespace scfree::detail {

/// The tokens of a function's body, or of a declaration, with their names resolved as C++ has.
std::vector<Token> resolve_names(const Source& function);
std::vector<Token> resolve_names(const Declaration& declaration);

/// The first macro in `written` that is not C's own, given its text when `expanded`.
std::optional<std::string_view> first_macro(std::string_view written, std::string_view expanded);

/// Whether their value differs from lane to lane.
bool vary(Tokens tokens);
bool is_lane_type(const Token& token);

/// OpenCL's spelling of a type or a limit of <cstdint> and its kin, if `name` is one.
std::optional<std::string_view> standard_alias(std::string_view name);
/// Whether `name` is one of C's macros that are doubles, such as `M_PI`.
bool is_double_macro(std::string_view name);
/// Whether it is a function that all patterns have.
bool is_built_in(std::string_view name);
/// Whether OpenCL C has a function of this name, and the function language has none.
bool is_opencl_function(std::string_view name);

}  // namespace scfree::detail
