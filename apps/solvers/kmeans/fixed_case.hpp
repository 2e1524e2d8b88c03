#pragma once

#include <scfree/fixed_case.hpp>

namespace scfree::kmeans {

/// Which kernel finds the nearest centres: screen.cl, shortlists.cl or product.cl.
enum class Search { screen, shortlists, product };

template <class T>
const FixedCase& fixed_case(Search search);

}  // namespace scfree::kmeans
