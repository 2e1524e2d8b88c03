#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

#include <scfree/batch_options.hpp>

#include "patterns/batch/batch_pipeline.hpp"
#include "patterns/batch/host_workers.hpp"
#include "patterns/batch/kind_queue.hpp"
#include "patterns/batch/submit_queue.hpp"

namespace scfree::detail {

/// What a `Batcher` stands for. Its master is a thread of its own, since callers go on meanwhile.
class Dispatcher {
 public:
  /// Throws `InputError` for a bad option.
  Dispatcher(std::shared_ptr<Context> context, const BatchOptions& options);

  Context& context() const { return *context_; }
  /// Whether this process is the child of a fork, and so lacks the master.
  bool is_inherited() const { return !process_.is_current(); }
  /// Throws `InputError` if it is inherited.
  SubmitQueue& submit_queue();
  /// That of tasks without a compute step.
  const Kind& plain_kind() const { return *plain_kind_; }
  /// From any thread. The kind lasts as long as it is held or has tasks.
  std::shared_ptr<const Kind> add_kind(const TaskFunction& function);

 private:
  void check_process() const;
  void run(const std::stop_token& closing);
  void work();
  void forget_unused_kinds();
  bool nap() const;
  bool survive(const std::function<bool()>& step);
  bool poll(double time);
  bool take_arrivals(double time);
  KindQueue& queue_of(const Kind& kind);
  BatchPipeline& pipeline_of(DeviceContext& device);
  void select_devices(KindQueue& waiting);
  int computing_slots() const;

  Process process_;
  std::shared_ptr<Context> context_;
  BatchOptions options_;
  std::mutex kinds_mutex_;
  std::list<std::shared_ptr<const Kind>> kinds_;
  std::shared_ptr<const Kind> plain_kind_;
  SubmitQueue submit_queue_;

  // The master's own.
  HostWorkers host_;
  std::list<BatchPipeline> pipelines_;
  std::list<KindQueue> kind_queues_;
  SubmitQueue::Arrivals arrivals_;
  bool master_spins_ = false;
  double work_begun_ = 0;
  double last_arrivals_ = 0;
  double last_selected_ = 0;

  std::jthread master_;  // Last, so that it ends first.
};

}  // namespace scfree::detail
