// What a stencil's text tells of its branches, where a probe cannot.
#pragma once

#include <vector>

#include <scfree/detail/source.hpp>

namespace scfree::detail {

/// Whether a probe may choose the results of `any_lane`. It may not if that stands in a loop, and
/// the function has computed indices into its own arrays: only the data may keep those in range.
bool tolerates_any_branch(const Source& stencil);

/// The offsets of each read of a field that has only literals.
std::vector<std::vector<int>> literal_reads(const Source& stencil);

}  // namespace scfree::detail
