#pragma once

#include <atomic>
#include <memory>

#include <scfree/range.hpp>

namespace scfree::detail {

/// Values of the user's that last from call to call, and that a device may be alone in having.
class Checkpointable : public std::enable_shared_from_this<Checkpointable> {
 public:
  Checkpointable(const Checkpointable&) = delete;
  Checkpointable& operator=(const Checkpointable&) = delete;
  virtual ~Checkpointable() = default;

  /// On this rank.
  virtual Index bytes() const = 0;
  /// Brings the host up to date.
  virtual void fetch_all() = 0;
  /// Copies the values aside, in place of any earlier copy.
  virtual void save(int threads) = 0;
  /// Goes back to that copy, and drops the devices'.
  virtual void restore() = 0;
  /// Whether the values come from memory or code that may go when the user's handle does.
  virtual bool borrows() const { return false; }

  /// Whether the user's handle is gone, so that only a recovery log still needs it.
  bool is_orphan() const { return is_orphan_; }
  void disown() { is_orphan_ = true; }

 protected:
  Checkpointable() = default;

 private:
  std::atomic<bool> is_orphan_ = false;
};

/// What a call does to the values.
enum class Change { none, part, whole };

struct DataUse {
  Checkpointable* data;
  Change change;
};

}  // namespace scfree::detail
