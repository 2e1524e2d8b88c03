#include "io/file/module.hpp"

#include <dlfcn.h>

#include <string>

#include <fmt/core.h>

#include <scfree/error.hpp>
#include <scfree/version.hpp>

namespace scfree::io {

void* module_symbol(std::string_view module, const char* symbol, const InputFile& file) {
  const std::string name = fmt::format("libscfree-{}-{}.{}.{}.so", module, SCFREE_VERSION_MAJOR,
                                       SCFREE_VERSION_MINOR, SCFREE_VERSION_PATCH);
  void* const library = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (void* const address = library != nullptr ? dlsym(library, symbol) : nullptr) return address;
  throw Error(file.message(fmt::format(
      "cannot load the reader of this format: {}; install that, or scfree, again", dlerror())));
}

}  // namespace scfree::io
