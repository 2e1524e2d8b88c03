#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <scfree/detail/task.hpp>

#include "codegen/kernel.hpp"
#include "codegen/parameters.hpp"
#include "engine/cross_check.hpp"

namespace scfree::detail {

using TaskPointer = std::unique_ptr<Task>;

/// Where a task's table is in a device's cache; cl_kernels/batch/batch.cl has the same layout.
struct TablePlace {
  Index offset;
  Index rows;
};

/// A batch's stage values: where its records and its tables are.
enum BatchPointer { batch_inputs, batch_outputs, batch_cache };

/// A function with the sizes of its tasks. A task's inputs are one *record*, which begins with a
/// `TablePlace` for each table, and its outputs are another. A kind does not change.
class Kind {
 public:
  /// Throws `InputError`, naming the parameter.
  Kind(const TaskFunction& function, std::size_t register_bytes);
  Kind(const Kind&) = delete;
  Kind& operator=(const Kind&) = delete;

  const Kernel& kernel() const { return *kernel_; }

  Index input_bytes() const { return input_bytes_; }
  Index output_bytes() const { return output_bytes_; }
  /// The bytes in a row of each table.
  std::span<const Index> table_row_bytes() const { return table_row_bytes_; }
  /// Throws `InputError` unless the tables of `task` have whole rows.
  void check_tables(const Task& task) const;
  /// Runs tasks' steps, on one thread, with their records in the given memory.
  class Steps {
   public:
    explicit Steps(const Kind& kind);

    void preprocess(Task& task, std::byte* input);
    /// Follows that task's `preprocess`.
    void compute(const Task& task, std::byte* output);
    void postprocess(Task& task, std::byte* output);
    /// Computes a task again, and adds that and a device's `output` to `comparison`. Without
    /// `denormals`, a task that meets any is left out.
    void compare(const Task& task, const std::byte* input, const std::byte* output, bool denormals,
                 CrossCheck& comparison);

   private:
    void point(Role role, std::byte* record);

    const Kind* kind_;
    std::vector<Operand> operands_;
  };

 private:
  void add_parameter(std::string_view name, const Argument& argument);
  Index lay_out(Role role, Index bytes);
  KernelPlan plan(const Capabilities& capabilities, int group_size) const;
  [[noreturn]] void refuse(std::string_view parameter, const std::string& problem) const;

  std::string name_;
  std::string parameter_text_;
  std::string text_;
  Source source_;  // Of those three.
  DeviceType real_;
  std::optional<BlockShape> block_;
  std::shared_ptr<const void> function_;
  ReductionLoop::CpuTask cpu_task_;
  std::size_t register_bytes_;

  std::vector<Parameter> parameters_;
  std::vector<Index> offsets_;  // In their records.
  std::vector<std::vector<std::byte>> values_;
  std::vector<Index> table_row_bytes_;
  Index input_bytes_ = 0;
  Index output_bytes_ = 0;
  bool needs_zeros_ = false;  // In its outputs.
  std::optional<Kernel> kernel_;
};

}  // namespace scfree::detail
