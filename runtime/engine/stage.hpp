#pragma once

#include <memory>
#include <vector>

#include "device/cpu_worker.hpp"
#include "memory/array_data.hpp"
#include "schedule/policy.hpp"

namespace scfree::detail {

/// How a device holds an array.
enum class Mapping {
  whole,     ///< As one buffer.
  window,    ///< As one buffer of some of its rows.
  segments,  ///< As several, of which a launch addresses one. The tasks are its rows.
};

/// What some work does with an array.
struct ArrayUse {
  ArrayData* array;
  Range read;
  Range written{};
  std::size_t id = 0;  ///< By which a kernel's arguments name it; a parameter's is its position.
  Mapping mapping = Mapping::whole;
  Range window{};             ///< The rows that such a buffer must hold,
  Index room = 0;             ///< and how many it may.
  Index first_row_scale = 1;  ///< For a kernel that counts values, those in a row.

  Access access() const {
    return written.empty() ? Access::read : read.empty() ? Access::write : Access::update;
  }
};

inline ArrayUse reading_all(ArrayData& array, std::size_t id = 0) {
  return {&array, array.all_rows(), {}, id};
}

/// Readies the host's rows for such work on the CPU.
inline void use_on_host(std::span<const ArrayUse> uses) {
  for (const ArrayUse& use : uses) {
    if (use.mapping == Mapping::segments) continue;
    use.array->fetch(use.read);
    use.array->invalidate(use.written);
  }
}

/// What a pattern gives its kernel beside the arrays: a pointer, or else bytes.
struct StageValue {
  DevicePointer pointer{};
  std::vector<std::byte> bytes{};
};

/// Tasks that depend on none of each other, and so run under one master.
struct Stage {
  Range tasks;
  std::unique_ptr<Policy> policy{};
  std::vector<ArrayUse> arrays{};
  bool needs_halos = false;
  Index grain = 1;  ///< Every task must begin on a multiple of this.

  // For CPU slots.
  CpuTask cpu_task{};
  Index full_cpu_task = 1;      ///< The fewest elements that a slot runs efficiently.
  bool has_even_tasks = false;  ///< One that waits then lasts while the master runs one.

  // For devices.
  std::vector<StageValue> values{};
  bool emits = true;
  bool writes_back = false;  ///< What it writes, since the next stage needs the room.
};

}  // namespace scfree::detail
