// Reading the text of user code: its parameters' names, and the declarations that it needs.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <scfree/detail/declared_names.hpp>
#include <scfree/detail/source.hpp>

namespace scfree::detail {

/// "name (file:line)".
std::string describe(const Source& source);
std::string describe(const Declaration& declaration);

/// The last word of each parameter; empty for one that has no name.
std::vector<std::string_view> parameter_names(std::string_view parameters);

/// Those of `source`. Throws `InputError` unless it names `count` parameters.
std::vector<std::string_view> checked_parameter_names(const Source& source, std::size_t count);

/// The text before the parameter `name`, which is a part of `parameters`.
std::string_view parameter_type(std::string_view parameters, std::string_view name);
/// Whether that is `Constant<int>`.
bool is_constant(std::string_view parameters, std::string_view name);

/// Whether `word` is followed by a parenthesis somewhere in `text`.
bool calls(std::string_view text, std::string_view word);

/// The declarations that `source` or the names in `also` refer to, directly or not, in their order.
std::vector<const Declaration*> declarations_named(const Source& source,
                                                   std::span<const std::string_view> also);
/// The same for a device. Throws `BuildError` if two have one name.
std::vector<const Declaration*> declarations_used(const Source& source,
                                                  std::span<const std::string_view> also);

/// A directive that makes the compiler's log name the user's file and line.
std::string line_directive(std::string_view file, int line);

/// A name of the user's on a device, where it cannot meet one of OpenCL's or of a skeleton's.
std::string device_name(std::string_view name);

/// `value` as an OpenCL C expression of `type`.
std::string number_text(std::string_view type, long double value);

/// Directives that give declarations the names that the user gave them, for text that is not
/// rewritten, and that take those away again.
std::string define_names(std::span<const Declaration* const> declarations);
std::string undefine_names(std::span<const Declaration* const> declarations);

}  // namespace scfree::detail
