#pragma once

#include <functional>

namespace scfree::detail {

/// Returns what `call`, a call of METIS, does. METIS reseeds `rand` and handles `SIGTERM` and
/// `SIGABRT`; the program keeps its own sequence and its own handlers.
int call_metis(const std::function<int()>& call);

}  // namespace scfree::detail
