// Kernels within the limits of the mock's profile.
#include "drivers/mocked.hpp"

namespace scfree::test {

SCFREE_FUNCTION(add_thirds, (In<real> x, Sum<real> total), { emit(total, 0, x[0] / 3); });

namespace {

constexpr Index bytes_an_item = 100;

/// It emits the size of its group.
BlockFunction<Max<int>> telling_function(int least_group_size) {
  return {.name = "tell",
          .parameters = "size",
          .opencl = R"(void tell(SCFREE_PARAMETERS) {
            __local int* sizes = (__local int*)scratch;
            sizes[get_local_id(0) * 25] = get_local_size(0);
            barrier(CLK_LOCAL_MEM_FENCE);
            emit(size, 0, sizes[(SCFREE_GROUP_SIZE - 1) * 25]);
          })",
          .group_size = 512,
          .least_group_size = least_group_size,
          .scratch_bytes_an_item = bytes_an_item};
}

}  // namespace

TEST_CASE("a block function gets the largest group that its built kernel allows") {
  const auto limit = static_cast<int>(mocked_profile().heavy_group_items);
  // The second runtime finds the limit in the cache.
  for (int attempt = 0; attempt < 2; ++attempt) {
    Runtime runtime({.cpu_threads = 0});
    int size = 0;
    reduce(runtime, telling_function(64), 10, size);
    CHECK(size == limit);
    check_throws<DeviceError>([&] { reduce(runtime, telling_function(0), 10, size); },
                              {"cannot run tell"});
  }
}

TEST_CASE("doubles are reproducible on a device whose floats are not") {
  const mock::Profile& profile = mocked_profile();
  Runtime runtime({.cpu_threads = 0, .reproducible = true});
  double total = 0;
  if (!profile.denormals || !profile.exact_division)
    check_throws<DeviceError>(
        [&] {
          reduce(runtime, add_thirds, 2, std::vector{3.0F, 6.0F}, total);
        },
        {"reproducible mode"});
  if (!first_device(runtime).f64) return;
  reduce(runtime, add_thirds, 3, std::vector{3e20, 3.0, -3e20}, total);
  CHECK(total == 1);
}

}  // namespace scfree::test
