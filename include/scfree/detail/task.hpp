// A batched task without its types: what the templates hand to the compiled library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <vector>

#include <scfree/detail/export.hpp>
#include <scfree/detail/loop.hpp>

namespace scfree::detail {

class Dispatcher;
class Kind;

struct SCFREE_API SharedBytes : std::enable_shared_from_this<SharedBytes> {
  explicit SharedBytes(std::span<const std::byte> values);

  std::span<const std::byte> bytes;
  std::uint64_t serial;  ///< Unlike an address, never used again.
};

struct SharedAccess {
  template <class Shared>
  static const SharedBytes* bytes(const Shared& shared) {
    return shared.held_.get();
  }
};

/// Keeps the tables of some tasks alive. If each task counted its own references, the thread that
/// submits and those that end tasks would contend for a popular table's count.
using TableHold = std::vector<std::shared_ptr<const SharedBytes>>;

/// Its steps get an operand for each parameter of the kind's function.
struct SCFREE_API Task {
  Task() = default;
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;

  /// Tasks are cut from slabs, since the heap is slow to free what another thread allocates.
  static void* operator new(std::size_t bytes);
  static void* operator new(std::size_t bytes, std::align_val_t alignment);
  static void operator delete(void* memory);

  virtual void preprocess(const Operand* operands) = 0;
  virtual void postprocess(const Operand* operands) = 0;

  const Kind* kind = nullptr;
  std::span<const SharedBytes* const> tables;  ///< One for each `Table`.
  std::shared_ptr<const TableHold> hold;
  /// What `preprocess` wrote, if the device that it was for has been lost.
  std::unique_ptr<const std::vector<std::byte>> salvaged_input;
};

/// What makes a kind of task. Its arrays' `value_count` is their number of columns.
struct TaskFunction {
  const Source* source = nullptr;
  DeviceType real;
  const BlockShape* block = nullptr;  ///< Null for an element function.
  std::shared_ptr<const void> function{};
  ReductionLoop::CpuTask cpu_task = nullptr;  ///< Null if only devices can run it.
  std::span<const Argument> arguments{};
};

class SCFREE_API UntypedKind {
 public:
  UntypedKind(std::weak_ptr<Dispatcher> dispatcher, std::shared_ptr<const Kind> kind)
      : dispatcher_(std::move(dispatcher)), kind_(std::move(kind)) {}

  void submit(std::unique_ptr<Task> task) const;

 private:
  std::weak_ptr<Dispatcher> dispatcher_;
  std::shared_ptr<const Kind> kind_;
};

}  // namespace scfree::detail
