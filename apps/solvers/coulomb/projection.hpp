#pragma once

#include <span>

#include "solvers/coulomb/coulomb.hpp"
#include "solvers/coulomb/tree.hpp"

namespace scfree::coulomb {

/// The norm of the density's wavelets in a box of `width` that changes the potential by about
/// `tolerance`.
double wavelet_tolerance(double tolerance, double width, int order);

/// The density in reconstructed form, refined until what it lacks would change the potential by
/// less than `tolerance`. Collective.
Tree project(const Space& space, std::span<const Centre> centres, double tolerance);

}  // namespace scfree::coulomb
