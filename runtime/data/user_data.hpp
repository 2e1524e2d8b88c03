#pragma once

#include <memory>

#include <scfree/detail/source.hpp>

#include "data/execution_lock.hpp"
#include "recovery/recovery_log.hpp"
#include "workers/cpu_pool.hpp"

namespace scfree::detail {

class Context;

/// An array, a grid, a mesh or a mesh's values: what a user holds from call to call.
class UserData : public Checkpointable {
 public:
  Context& context() const { return *context_; }

  /// Tells data that ranks make together from any other, and is the same on each.
  Index serial() const { return serial_; }
  /// Once every rank has made it, after however many attempts.
  void number(const Ranks& ranks) { serial_ = ranks.agreements(); }

 protected:
  explicit UserData(Context& context) : context_(&context) {}

 private:
  Context* context_;
  Index serial_ = 0;
};

/// While it lasts, the user has a handle to `data`, and so its context stands.
class UserHandle {
 public:
  UserHandle(std::shared_ptr<Context> context, ExecutionLock& lock, RecoveryLog& log,
             std::shared_ptr<UserData> data)
      : context_(std::move(context)), lock_(&lock), log_(&log), data_(std::move(data)) {}
  UserHandle(const UserHandle&) = delete;
  UserHandle& operator=(const UserHandle&) = delete;
  ~UserHandle();

 private:
  std::shared_ptr<Context> context_;
  ExecutionLock* lock_;
  RecoveryLog* log_;
  std::shared_ptr<UserData> data_;
};

/// A hash of `count` values of `type`, less their padding. It does not depend on the threads.
std::uint64_t digest_of(const void* values, Index count, DeviceType type, CpuPool& cpu);

}  // namespace scfree::detail
