#include "drivers/mock/layer.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace scfree::mock {
namespace {

cl_icd_dispatch below;
cl_icd_dispatch above;

}  // namespace

const cl_icd_dispatch& driver() { return below; }

const Profile& profile() {
  const char* name = std::getenv("MOCK_PROFILE");
  return profiles.at(std::ranges::find(profiles, name != nullptr ? name : "", &Profile::name) -
                     profiles.begin());
}

}  // namespace scfree::mock

// NOLINTBEGIN(readability-identifier-naming): the loader looks for these names.
cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void* param_value,
                      size_t* param_value_size_ret) {
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (param_value != nullptr)
    std::memcpy(param_value, &version, std::min(param_value_size, sizeof version));
  if (param_value_size_ret != nullptr) *param_value_size_ret = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                   cl_uint* num_entries_ret, const cl_icd_dispatch** layer_dispatch) {
  using namespace scfree::mock;
  *num_entries_ret = std::min<cl_uint>(num_entries, sizeof below / sizeof(void*));
  std::memcpy(&below, target_dispatch, *num_entries_ret * sizeof(void*));
  above = below;
  mock_devices(above);
  mock_kernels(above);
  mock_buffers(above);
  *layer_dispatch = &above;
  return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
