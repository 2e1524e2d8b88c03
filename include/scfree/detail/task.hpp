// A batched task without its types: what the templates hand to the compiled library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include <scfree/detail/loop.hpp>
#include <scfree/export.hpp>

namespace scfree::detail {

class Dispatcher;
class Kind;

struct SCFREE_API SharedBytes {
  explicit SharedBytes(std::span<const std::byte> values);

  std::span<const std::byte> bytes;
  std::uint64_t serial;  ///< Unlike an address, never used again.
};

using SharedPointer = std::shared_ptr<const SharedBytes>;

struct SharedAccess {
  template <class Shared>
  static SharedPointer bytes(const Shared& shared) {
    return shared.held_;
  }
};

/// Its steps get an operand for each parameter of the kind's function.
struct Task {
  Task() = default;
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;

  virtual void preprocess(const Operand* operands) = 0;
  virtual void postprocess(const Operand* operands) = 0;

  const Kind* kind = nullptr;
  std::span<const SharedPointer> tables;  ///< One for each `Table`.
};

/// What makes a kind of task. Its arrays' `value_count` is their number of columns.
struct TaskFunction {
  const Source* source = nullptr;
  std::size_t identity = 0;  ///< Equal for kinds of the same function.
  DeviceType real;
  const BlockShape* block = nullptr;  ///< Null for an element function.
  std::shared_ptr<const void> function{};
  ReductionLoop::CpuTask cpu_task = nullptr;  ///< Null if only devices can run it.
  std::span<const Argument> arguments{};
};

class SCFREE_API UntypedKind {
 public:
  UntypedKind(std::weak_ptr<Dispatcher> dispatcher, const Kind& kind)
      : dispatcher_(std::move(dispatcher)), kind_(&kind) {}

  void submit(std::unique_ptr<Task> task) const;

 private:
  std::weak_ptr<Dispatcher> dispatcher_;
  const Kind* kind_;
};

}  // namespace scfree::detail
