// The text of a function. One string holds both twins, since they differ in few places.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

namespace scfree::generator {

enum class Twin { lanes, plain };

/// A place where the twins differ. Neither argument may contain another such place.
std::string either(std::string_view on_lanes, std::string_view plain);

/// One twin of `text`, with its lines indented by their braces.
std::string render(std::string_view text, Twin twin);

/// Pieces of C, in which a `$word` stands for a random part.
using Rules = std::initializer_list<const char*>;

/// `rule` with each `$word` replaced by `part(word)`, from left to right.
std::string expand(std::string_view rule, const std::function<std::string(std::string_view)>& part);

}  // namespace scfree::generator
