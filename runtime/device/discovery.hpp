// Finding OpenCL devices, and choosing among them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "device/capabilities.hpp"

namespace scfree::detail {

/// Throws `DeviceError` if a call of OpenCL could crash or hang this process.
void check_drivers_can_run();

/// Every device of every platform; none where no driver is installed.
std::vector<Capabilities> discover_devices(const Settings& settings);

/// Why `device`, one of those `found`, is used only when it is named, if that is so.
std::optional<std::string> why_passed_over(const Capabilities& device,
                                           std::span<const Capabilities> found);

/// This rank's share of the devices that `settings` asks for. Throws if it names one that does not
/// exist, or if its path needs a device and there is none.
std::vector<Capabilities> choose_devices(std::span<const Capabilities> found,
                                         const Settings& settings);

}  // namespace scfree::detail
