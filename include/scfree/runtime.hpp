#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <utility>

#include <scfree/cluster.hpp>
#include <scfree/detail/export.hpp>
#include <scfree/options.hpp>
#include <scfree/report.hpp>

namespace scfree {

namespace detail {
class Context;
struct RuntimeAccess;
}  // namespace detail

/// The CPU threads and OpenCL devices that run loops. It runs one loop at a time, with the calling
/// thread as the master; a second loop from another thread, or from inside a function, is refused.
/// In a cluster, making one and each of its loops are collective.
class SCFREE_API Runtime {
 public:
  /// Throws `InputError` for a bad option, and `DeviceError` if a device that was asked for is
  /// missing or does not start.
  explicit Runtime(const Options& options = {});

  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  /// The ranks that share its loops.
  const Cluster& cluster() const { return cluster_; }
  /// `Options::reproducible`, or its environment variable.
  bool reproducible() const;

  /// What each worker of this rank has done so far.
  Report report() const;
  /// The same for every rank, with the longest of their waits for programs. Collective.
  Report cluster_report() const;

  /// Gives `write`, on rank 0 and piece by piece, the JSON of a trace that Perfetto opens. Needs
  /// `Options::trace`. Collective.
  void write_trace(const std::function<void(std::string_view)>& write) const;

 private:
  friend struct detail::RuntimeAccess;

  Runtime(Cluster cluster, std::shared_ptr<detail::Context> context)
      : cluster_(std::move(cluster)), context_(std::move(context)) {}

  Cluster cluster_;
  std::shared_ptr<detail::Context> context_;
};

}  // namespace scfree
