#pragma once

#include <scfree/fixed_case.hpp>

namespace scfree::em {

/// Of expect.cl, and where a device has them of its matrix units.
template <class T>
const FixedCase& fixed_case();

}  // namespace scfree::em
