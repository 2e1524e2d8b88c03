#include <scfree/runtime.hpp>

#include "patterns/machine.hpp"

namespace scfree {

Runtime::Runtime(const Options& options) : machine_(std::make_shared<detail::Machine>(options)) {}

Report Runtime::report() const { return machine_->report(); }

}  // namespace scfree
