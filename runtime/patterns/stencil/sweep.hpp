#pragma once

#include <scfree/detail/stencil_loop.hpp>

#include "engine/loop.hpp"

namespace scfree::detail {

std::shared_ptr<const Domain> make_domain(const StencilLoop& call);

}  // namespace scfree::detail
