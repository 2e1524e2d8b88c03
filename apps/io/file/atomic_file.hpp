#pragma once

#include <scfree/detail/atomic_file.hpp>

namespace scfree::io {

using detail::AtomicFile;

}  // namespace scfree::io
