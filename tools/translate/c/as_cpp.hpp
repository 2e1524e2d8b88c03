// Makes the C that passes through mean the same to a C++ compiler.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "c/edits.hpp"
#include "c/syntax.hpp"

namespace scfree::translate::c {

/// Adds the casts and other changes that C++ needs. `folder` is that of the output.
void edit_for_cpp(const Unit& unit, const Tree& tree, const std::filesystem::path& folder,
                  Edits& edits);

/// Directives for before the user's text: macros for the names that differ in C++.
std::string cpp_preamble(const Unit& unit, const Tree& tree, const std::vector<std::string>& flags);

/// Throws `Refusal` unless `text`, which calls `loops`, is C++ in which each `sizeof` has its value
/// in `unit`.
void check_as_cpp(const Unit& unit, const std::string& text, const std::filesystem::path& folder,
                  const std::vector<std::string>& loops, std::vector<std::string> flags);

}  // namespace scfree::translate::c
