#include "device/verdicts.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>

#include <scfree/version.hpp>

namespace scfree::detail {
namespace {

struct KnownVerdicts {
  std::mutex mutex;
  std::map<std::string, std::string> by_key;
};

/// It is never destroyed, since a runtime's threads may outlast static objects.
KnownVerdicts& known_verdicts() {
  static auto* const known = new KnownVerdicts;
  return *known;
}

}  // namespace

Verdicts::Verdicts(const Capabilities& device, const Settings& settings)
    : device_(fmt::format("{}.{}.{}\n{}\n{}\n{}\n{} {} {} {:d}{:d}{:d}\n", SCFREE_VERSION_MAJOR,
                          SCFREE_VERSION_MINOR, SCFREE_VERSION_PATCH, device.platform, device.name,
                          device.driver, device.type, device.group.items, device.group.local_bytes,
                          device.f64, device.int64_atomics, device.ptx)),
      cache_(ProgramCache(settings.cache_folder).enabled() ? settings.cache_folder / "verdicts"
                                                           : "") {}

std::optional<std::string> Verdicts::find(std::string_view question) const {
  const std::string key = device_ + std::string(question);
  if (std::optional<std::string> stored = cache_.load(key)) return stored;
  auto& [mutex, by_key] = known_verdicts();
  const std::scoped_lock lock(mutex);
  const auto found = by_key.find(key);
  return found != by_key.end() ? std::optional(found->second) : std::nullopt;
}

void Verdicts::record(std::string_view question, const std::string& verdict) const {
  const std::string key = device_ + std::string(question);
  if (cache_.store(key, verdict)) return;
  auto& [mutex, by_key] = known_verdicts();
  const std::scoped_lock lock(mutex);
  by_key[key] = verdict;
}

}  // namespace scfree::detail
