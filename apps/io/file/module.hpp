// Readers whose libraries are slow to load are modules, so that other runs start without them.
#pragma once

#include <string_view>

#include "io/file/input_file.hpp"

namespace scfree::io {

/// The address of `symbol` in the module that reads `file`. The dynamic linker finds that by the
/// program's run path, and it is never unloaded. Throws `Error` if it cannot be loaded.
void* module_symbol(std::string_view module, const char* symbol, const InputFile& file);

}  // namespace scfree::io
