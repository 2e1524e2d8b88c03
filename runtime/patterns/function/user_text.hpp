// Reading the text of user code: its parameters' names, and the declarations that it needs.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <scfree/detail/source.hpp>

namespace scfree::detail {

/// "name (file:line)".
std::string describe(const Source& source);

/// The last word of each parameter; empty for one that has no name.
std::vector<std::string_view> parameter_names(std::string_view parameters);

/// Those of `source`. Throws `InputError` unless it names `count` parameters.
std::vector<std::string_view> checked_parameter_names(const Source& source, std::size_t count);

/// Whether the parameter `name`, a part of `parameters`, is declared as a `Constant`.
bool is_constant(std::string_view parameters, std::string_view name);

/// Whether `word` is an identifier in `text`.
bool mentions(std::string_view text, std::string_view word);

/// `text` with each "name(" replaced by what `opening` makes of the number of its arguments.
std::string rewrite_calls(std::string_view text, std::string_view name,
                          const std::function<std::string(std::size_t arguments)>& opening);

/// The declarations that `source` or the names in `also` refer to, directly or not, in their order.
std::vector<const Declaration*> declarations_used(const Source& source,
                                                  std::span<const std::string_view> also);

/// A directive that makes the compiler's log name the user's file and line.
std::string line_directive(std::string_view file, int line);

/// A declaration as OpenCL C, under a name that cannot meet one of OpenCL's own.
std::string opencl_text(const Declaration& declaration);

/// Directives that give the declarations' names, and that take them away again for text that is not
/// the user's and may have the same names for its own.
std::string define_names(std::span<const Declaration* const> declarations);
std::string undefine_names(std::span<const Declaration* const> declarations);

}  // namespace scfree::detail
