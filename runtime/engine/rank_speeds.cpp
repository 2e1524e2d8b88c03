#include "engine/rank_speeds.hpp"

#include <algorithm>
#include <numeric>

namespace scfree::detail {
namespace {

/// The bytes a second that it copies within its memory.
Index copy_rate_of(const Device& device) {
  constexpr std::string_view question = "copy rate";
  if (const auto known = device.verdicts().find(question)) return std::stol(*known);
  const auto bytes = static_cast<std::size_t>(
      std::min(Index{128} << 20, device.capabilities().largest_buffer_bytes / 64));
  double seconds = infinite;
  translate_errors(device, [&] {
    const cl::Buffer buffer(device.context(), CL_MEM_READ_WRITE, 2 * bytes);
    device.queue().enqueueFillBuffer(buffer, cl_uchar{1}, 0, 2 * bytes);
    for (int attempt = 0; attempt < 4; ++attempt) {
      device.queue().finish();
      const double start = now();
      device.queue().enqueueCopyBuffer(buffer, buffer, 0, bytes, bytes);
      device.queue().finish();
      seconds = std::min(seconds, now() - start);
    }
  });
  const auto rate = static_cast<Index>(static_cast<double>(bytes) / seconds);
  device.verdicts().record(question, std::to_string(rate));
  return rate;
}

/// Empty unless all ranks have GPUs, and not the same.
std::vector<Index> unlike_speeds(Context& context) {
  std::vector<const Device*> gpus;
  Hash models;
  for (const auto& device : context.devices.all()) {
    if (!device->is_usable() || device->capabilities().is_cpu()) continue;
    gpus.push_back(device.get());
    models.add(device->name(), device->capabilities().ranks);
  }
  Ranks& ranks = context.ranks;
  if (ranks.any(gpus.empty()) || !ranks.compare([&] { return std::vector{models.value()}; }))
    return {};
  Index own = 0;
  ranks.together([&] {
    for (const Device* gpu : gpus) own += copy_rate_of(*gpu) / gpu->capabilities().ranks;
  });
  return ranks.share(std::array{own});
}

}  // namespace

std::vector<double> shares_before_ranks(Context& context) {
  const int ranks = context.ranks.size();
  std::vector<Index> speeds;
  if (ranks > 1 && context.rank_rebalancing != Rebalancing::never) speeds = unlike_speeds(context);
  speeds.resize(ranks, 1);
  std::vector<double> before(ranks + 1);
  std::partial_sum(speeds.begin(), speeds.end(), before.begin() + 1);
  for (const double total = before.back(); double& share : before) share /= total;
  return before;
}

}  // namespace scfree::detail
