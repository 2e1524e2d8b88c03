#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

#include <scfree/batch_options.hpp>

#include "patterns/batch/conveyor.hpp"
#include "patterns/batch/hands.hpp"
#include "patterns/batch/intake.hpp"
#include "patterns/batch/line.hpp"

namespace scfree::detail {

/// What a `Batcher` stands for. Its master is a thread of its own, since callers go on meanwhile.
class Dispatcher {
 public:
  /// Throws `InputError` for a bad option.
  Dispatcher(std::shared_ptr<Machine> machine, const BatchOptions& options);

  Machine& machine() const { return *machine_; }
  /// Whether this process is the child of a fork, and so lacks the master.
  bool is_inherited() const { return !process_.is_current(); }
  /// Throws `InputError` if it is inherited.
  Intake& intake();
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
  bool sweep(double time);
  bool take_arrivals(double time);
  Line& line_of(const Kind& kind);
  Conveyor& conveyor_of(Accelerator& accelerator);
  void recruit(Line& line);
  int computing_slots() const;

  Process process_;
  std::shared_ptr<Machine> machine_;
  BatchOptions options_;
  std::mutex kinds_mutex_;
  std::list<std::shared_ptr<const Kind>> kinds_;
  std::shared_ptr<const Kind> plain_kind_;
  Intake intake_;

  // The master's own.
  Hands hands_;
  std::list<Conveyor> conveyors_;
  std::list<Line> lines_;
  Intake::Arrivals arrivals_;
  bool master_spins_ = false;
  double work_begun_ = 0;
  double last_arrivals_ = 0;
  double last_recruited_ = 0;

  std::jthread master_;  // Last, so that it ends first.
};

}  // namespace scfree::detail
