#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "device/capabilities.hpp"
#include "device/program_cache.hpp"

namespace scfree::detail {

/// What tests and timings have found of one device under one driver. They are kept beside the
/// programs on disk, or failing that for as long as the process lasts. Any thread may use it.
class Verdicts {
 public:
  Verdicts(const Capabilities& device, const Settings& settings);

  std::optional<std::string> find(std::string_view question) const;
  void record(std::string_view question, const std::string& verdict) const;

 private:
  std::string device_;
  ProgramCache cache_;
};

}  // namespace scfree::detail
