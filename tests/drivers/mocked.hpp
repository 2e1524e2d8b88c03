// For tests that run under the layer of mock/layer.hpp.
#pragma once

#include <dlfcn.h>

#include <cstdlib>

#include "drivers/mock/profiles.hpp"

#include "setups.hpp"

namespace scfree::test {

inline const mock::Profile& mocked_profile() {
  const char* name = std::getenv("MOCK_PROFILE");
  REQUIRE_MESSAGE(name != nullptr, "run this through ctest, which loads the mock");
  return mock::profiles.at(std::ranges::find(mock::profiles, name, &mock::Profile::name) -
                           mock::profiles.begin());
}

/// As the layer counts them.
inline Index array_bytes_copied() {
  void* layer = dlopen(std::getenv("OPENCL_LAYERS"), RTLD_LAZY | RTLD_NOLOAD);
  REQUIRE(layer != nullptr);
  return static_cast<Index>(
      reinterpret_cast<std::size_t (*)()>(dlsym(layer, "mock_bytes_copied"))());
}

}  // namespace scfree::test
