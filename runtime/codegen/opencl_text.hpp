// Rewrites user code as the OpenCL C that means what its C++ does. Types and literals get OpenCL's
// spelling, the user's own names a prefix that keeps them from OpenCL's, and indices their checks.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "codegen/parameters.hpp"
#include "device/capabilities.hpp"

namespace scfree::detail {

/// What may follow the name of an array: `[column]`, or `[end][column]` if it has ends.
struct RowShape {
  Index columns = 0;
  int ends = 0;
};

/// What a function's parameters are on a device.
struct FunctionShape {
  std::span<const Parameter> parameters;
  std::map<std::size_t, RowShape> rows{};  ///< By position.
  /// Set for a stencil that may read what its probe has not seen.
  std::optional<int> radius_to_check{};
  int dimensions = 0;  ///< Of a stencil's grids.
};

/// Both throw `DeviceError` for what the device cannot give its meaning to.
std::string opencl_body(const Source& function, const FunctionShape& shape, std::string_view real,
                        const Capabilities& device);
std::string opencl_declaration(const Declaration& declaration, const Source& user,
                               const Capabilities& device);

}  // namespace scfree::detail
