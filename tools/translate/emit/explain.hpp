#pragma once

#include <string>

#include "analysis/plan.hpp"

namespace scfree::translate {

/// What the analyses found, as indented lines for a person to read.
std::string explain(const Plan& plan);

}  // namespace scfree::translate
