#pragma once

#include <scfree/fixed_case.hpp>

namespace scfree::detail {

/// Totals under a user's operation, which any pattern may have and no sample can judge.
extern const FixedCase user_totals_case;

}  // namespace scfree::detail
