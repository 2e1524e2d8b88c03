#include <algorithm>
#include <utility>

#include <scfree/runtime.hpp>

#include "engine/context.hpp"
#include "report/json.hpp"

namespace scfree {

Runtime::Runtime(const Options& options)
    : cluster_(options.cluster ? *options.cluster : Cluster::world()) {
  cluster_.together([&] {
    machine_ = detail::make_process_local<detail::Machine>(options,
                                                           detail::ClusterAccess::ranks(cluster_));
  });
  machine_->ranks().together(
      [] {}, detail::signature_of(
                 {reproducible() ? 1 : 0, machine_->settings().survives_faults() ? 1 : 0}));
  // The ranks have just met, so their traces line up.
  machine_->trace().start_clock();
}

bool Runtime::reproducible() const { return machine_->settings().reproducible; }

Report Runtime::report() const { return machine_->report(); }

Report Runtime::cluster_report() const {
  std::string own;
  cluster_.together([&] { own = detail::pack(report()); });
  Report all;
  machine_->ranks().share(own, [&](const std::string& text) {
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
    if (!machine_->trace().enabled()) throw InputError("there is no trace; set Options::trace");
    own = machine_->trace().events(cluster_.rank());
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
  machine_->ranks().share(own, [&](const std::string& events) {
    put(std::exchange(before, ",\n"));
    put(events);
  });
  put("\n]}\n");
  cluster_.together([&] {
    if (error) std::rethrow_exception(error);
  });
}

}  // namespace scfree
