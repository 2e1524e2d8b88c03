// scfree devices --check
#pragma once

#include <string>
#include <vector>

#include <scfree/devices.hpp>

namespace scfree::cli {

/// The results of every pattern's and solver's fixed cases on `device`, which starts.
std::vector<CaseResult> check_all_cases(const DeviceInfo& device, const Options& options);

/// Whether none is wrong or has failed.
bool all_pass(const std::vector<CaseResult>& results);

std::string table_of(const std::vector<CaseResult>& results);

}  // namespace scfree::cli
