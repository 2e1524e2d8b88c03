// How each combiner is spelled: its parameter, its identity, and its merge into the output.
#pragma once

#include <string>

#include "analysis/plan.hpp"

namespace scfree::translate {

struct TotalsText {
  std::string parameter;    ///< Its type.
  std::string identity;     ///< Of the totals' type.
  std::string merge;        ///< A lambda of the output's value and a total.
  std::string operation{};  ///< The declaration that `parameter` needs, if any.
};

TotalsText text_of_totals(const Argument& totals);

}  // namespace scfree::translate
