// Functions that differ only in a constant get kernels of their own, whatever their addresses.
#include <dlfcn.h>
#include <doctest/doctest.h>

#include "patterns/identity/scaled.hpp"
#include "setups.hpp"

extern "C" Multiply multiply_by_2, multiply_by_3;

namespace scfree::test {
namespace {

void check_products(Runtime& runtime, Multiply& multiply, int factor) {
  Products products{};
  multiply(runtime, products);
  CHECK(products == Products{factor, factor, factor, factor});
}

TEST_CASE("in two files of one program, whose linker folds equal code") {
  on_each(device_alone(), [](Runtime& runtime) {
    check_products(runtime, multiply_by_2, 2);
    check_products(runtime, multiply_by_3, 3);
  });
}

TEST_CASE("in a module that takes the place of one that was closed") {
  on_each(device_alone(), [](Runtime& runtime) {
    for (const int factor : {2, 3}) {
      const std::string number = std::to_string(factor);
      void* module = dlopen(("libscaled_by_" + number + ".so").c_str(), RTLD_NOW);
      REQUIRE_MESSAGE(module != nullptr, dlerror());
      check_products(runtime,
                     *reinterpret_cast<Multiply*>(dlsym(module, ("multiply_by_" + number).c_str())),
                     factor);
      dlclose(module);
    }
  });
}

}  // namespace
}  // namespace scfree::test
