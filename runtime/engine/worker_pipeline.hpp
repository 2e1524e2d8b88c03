#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "engine/core_plan.hpp"
#include "engine/group_worker.hpp"
#include "patterns/mesh/mesh_job.hpp"
#include "schedule/master.hpp"

namespace scfree::detail {

/// The parts that the CPU's slots, or one device's, run in one loop. They run in *stages*, each
/// with a master that deals out its blocks or nodes; so the interior need not wait for the ghosts.
class Shift {
 public:
  Shift(const Shift&) = delete;
  Shift& operator=(const Shift&) = delete;
  virtual ~Shift() = default;

  /// Does what can be done without waiting. Returns whether anything happened.
  bool advance(bool ghosts_arrived);
  bool done() const { return stages_.empty(); }
  /// Once it is done: collects its totals, counts its elements, and says how it went.
  Shares::TimingSample finish();

 protected:
  struct Stage {
    std::size_t part;
    Range tasks;  ///< Units of blocks, or nodes.
    bool needs_ghosts;
  };

  Shift(MeshJob& job, std::vector<std::size_t> parts, bool ghosts_arrived, WorkerStats& stats);

  virtual std::unique_ptr<Policy> policy_for(const Stage& stage) const;
  virtual void begin(const Stage& stage, Master& master) = 0;
  virtual void end() {}
  virtual void collect() {}

  MeshJob& job() const { return *job_; }
  /// The loop's name, for the trace.
  std::string_view label() const { return label_; }
  /// Stops the slots and waits for them. A derived class calls it before what they use goes.
  void abandon() { master_.reset(); }

 private:
  MeshJob* job_;
  std::vector<std::size_t> parts_;
  WorkerStats* stats_;
  Index elements_before_;
  std::string_view label_;
  std::deque<Stage> stages_;
  double seconds_ = 0;
  double stage_begun_ = 0;
  std::unique_ptr<Policy> policy_;
  std::optional<Master> master_;
};

class CpuShift final : public Shift {
 public:
  CpuShift(MeshJob& job, std::vector<std::size_t> parts, bool ghosts_arrived, CorePlan cores,
           bool beside_devices);
  ~CpuShift() override { abandon(); }

 private:
  void begin(const Stage& stage, Master& master) override;
  void run(int slot, Range task);

  CorePlan cores_;
  bool beside_devices_;
  CpuTask task_ = [this](int slot, Range task) { run(slot, task); };
  std::size_t part_ = 0;
  PartView view_;
  const int* units_ = nullptr;
  std::vector<std::vector<Operand>> operands_;  // By slot, each made by its own thread.
};

class DeviceShift final : public Shift, private GroupWorker {
 public:
  DeviceShift(MeshJob& job, std::vector<std::size_t> parts, bool ghosts_arrived,
              const ReadyDevice& recruit, bool master_spins);
  ~DeviceShift() override { abandon(); }

 private:
  std::unique_ptr<Policy> policy_for(const Stage& stage) const override;
  void begin(const Stage& stage, Master& master) override;
  void end() override;
  void collect() override;

  Speed* speed_;
  bool emits_ = false;
  std::optional<Lease> lease_;
};

}  // namespace scfree::detail
