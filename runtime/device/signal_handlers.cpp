#include "device/signal_handlers.hpp"

#include <dlfcn.h>
#include <link.h>

#include <functional>
#include <set>
#include <string>

namespace scfree::detail {
namespace {

using LibraryNames = std::set<std::string, std::less<>>;

/// The libraries that were loaded before any driver. The program itself has an empty name.
const LibraryNames& programs_libraries() {
  static const LibraryNames names = [] {
    LibraryNames loaded;
    dl_iterate_phdr(
        [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
          static_cast<LibraryNames*>(found)->emplace(library->dlpi_name);
          return 0;
        },
        &loaded);
    return loaded;
  }();
  return names;
}

bool came_with_a_driver(void* function) {
  Dl_info symbol{};
  link_map* library = nullptr;
  return function != nullptr &&
         dladdr1(function, &symbol, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP) != 0 &&
         !programs_libraries().contains(library->l_name);
}

}  // namespace

void* SavedHandler::replacement() const {
  const auto present = SavedHandler(signal_).action_.sa_handler;
  return present != action_.sa_handler ? reinterpret_cast<void*>(present) : nullptr;
}

DriverSignalGuard::DriverSignalGuard() {
  programs_libraries();
  for (int signal = 1; signal < NSIG; ++signal) handlers_.emplace_back(signal);
  sigaltstack(nullptr, &stack_);
}

DriverSignalGuard::~DriverSignalGuard() {
  for (const SavedHandler& handler : handlers_) {
    if (came_with_a_driver(handler.replacement())) handler.restore();
  }
  sigaltstack(&stack_, nullptr);
}

}  // namespace scfree::detail
