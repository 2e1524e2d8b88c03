#include <algorithm>
#include <utility>

#include <scfree/runtime.hpp>

#include "engine/context.hpp"
#include "report/json.hpp"

namespace scfree {

Runtime::Runtime(const Options& options)
    : cluster_(options.cluster ? *options.cluster : Cluster::world()) {
  cluster_.together([&] {
    context_ = detail::make_process_local<detail::Context>(options,
                                                           detail::ClusterAccess::ranks(cluster_));
  });
  context_->ranks.require_alike("`reproducible`, or in whether `checkpoint_seconds` is infinite",
                                detail::Hash(reproducible(), context_->settings.survives_faults()));
  const std::array own{static_cast<Index>(context_->policy.rebalancing)};
  context_->rank_rebalancing =
      static_cast<detail::Rebalancing>(std::ranges::min(context_->ranks.share(own)));
  // The ranks have just met, so their traces line up.
  context_->profiler.trace.start_clock();
}

bool Runtime::reproducible() const { return context_->settings.reproducible; }

Report Runtime::report() const {
  Report own = context_->profiler.summary();
  for (const auto& device : context_->devices.all())
    own.workers.push_back(describe_worker(*device, device->stats, device->memory.bytes_copied()));
  for (WorkerReport& worker : own.workers) worker.rank = cluster_.rank();
  return own;
}

Report Runtime::cluster_report() const {
  std::string own;
  cluster_.together([&] { own = detail::pack(report()); });
  Report all;
  context_->ranks.share(own, [&](const std::string& text) {
    const Report one = detail::unpack(text);
    all.workers.insert(all.workers.end(), one.workers.begin(), one.workers.end());
    all.compile_seconds = std::max(all.compile_seconds, one.compile_seconds);
    all.checkpoints = std::max(all.checkpoints, one.checkpoints);
    all.checkpoint_seconds = std::max(all.checkpoint_seconds, one.checkpoint_seconds);
    for (const std::string& note : one.notes) {
      if (std::ranges::count(all.notes, note) == 0) all.notes.push_back(note);
    }
  });
  return all;
}

void Runtime::write_trace(const std::function<void(std::string_view)>& write) const {
  std::string own;
  cluster_.together([&] {
    if (!context_->profiler.trace.enabled())
      throw InputError("there is no trace; set Options::trace");
    own = context_->profiler.trace.events(cluster_.rank());
  });
  // The other ranks' events must be received, whatever becomes of them.
  std::exception_ptr error;
  const auto put = [&](std::string_view text) {
    try {
      if (cluster_.rank() == 0 && !error) write(text);
    } catch (...) {
      error = std::current_exception();
    }
  };
  std::string_view before = "{\"traceEvents\":[\n";
  context_->ranks.share(own, [&](const std::string& events) {
    put(std::exchange(before, ",\n"));
    put(events);
  });
  put("\n]}\n");
  cluster_.together([&] {
    if (error) std::rethrow_exception(error);
  });
}

}  // namespace scfree
