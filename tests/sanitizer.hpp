#pragma once

#include <dlfcn.h>

namespace scfree::test {

/// AddressSanitizer reserves terabytes of addresses, and keeps freed memory for a while.
inline bool has_address_sanitizer() { return dlsym(RTLD_DEFAULT, "__asan_init") != nullptr; }

}  // namespace scfree::test
