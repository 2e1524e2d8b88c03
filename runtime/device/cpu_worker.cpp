#include "device/cpu_worker.hpp"

#include <algorithm>
#include <utility>

#include "base/clock.hpp"

namespace scfree::detail {

CpuWorker::CpuWorker(int slots, int first_number)
    // NOLINTNEXTLINE(bugprone-throw-keyword-missing): it takes a vector of exception_ptr for one.
    : inboxes_(slots), outboxes_(slots), errors_(slots), first_number_(first_number) {
  for (int slot = 0; slot < slots; ++slot) mailboxes_.emplace_back(inboxes_[slot], outboxes_[slot]);
}

CpuWorker::Outcome CpuWorker::try_run_task(int slot, SlotEnd& end, double* rate) {
  try {
    if (const std::optional<Range> task = end.try_take()) {
      const double start = rate != nullptr ? now() : 0;
      (*task_)(first_number_ + slot, *task);
      if (rate != nullptr)
        *rate = static_cast<double>(task->size()) / std::max(now() - start, 1e-9);
      end.finish();
      return Outcome::worked;
    }
    if (!end.stopped()) return Outcome::found_nothing;
  } catch (...) {
    errors_[slot] = std::current_exception();
  }
  end.retire();
  return Outcome::retired;
}

bool CpuWorker::launch_ended() {
  return std::all_of(mailboxes_.begin(), mailboxes_.begin() + launched_,
                     std::mem_fn(&Mailbox::retired));
}

void CpuWorker::finish_launch(const RangeSet& /*computed*/) {
  std::exception_ptr first;
  for (int slot = 0; slot < launched_; ++slot) {
    if (std::exception_ptr error = std::exchange(errors_[slot], nullptr); !first)
      first = std::move(error);
  }
  if (first) std::rethrow_exception(first);
}

void MasterSlot::launch(int slots, Index /*work_budget*/) {
  begin_launch(slots);
  end_ = check_in(0);
  first_rate_ = 0;
}

bool MasterSlot::borrow_master() {
  if (!end_) return false;
  const Outcome first =
      try_run_task(0, *end_, times_itself && first_rate_ == 0 ? &first_rate_ : nullptr);
  Outcome last = first;
  while (last == Outcome::worked) last = try_run_task(0, *end_);
  if (last == Outcome::retired) end_.reset();
  return first != Outcome::found_nothing;
}

}  // namespace scfree::detail
