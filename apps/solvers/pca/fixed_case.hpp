#pragma once

#include <scfree/fixed_case.hpp>

namespace scfree::pca {

/// Of moments.cl.
template <class T>
const FixedCase& fixed_case();

}  // namespace scfree::pca
