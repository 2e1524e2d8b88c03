// The sequence of `rand` is the program's, but METIS and NVIDIA's compiler reseed it and draw on
// it.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>

namespace scfree::detail {

/// During its life `rand` draws on another state. One lives at a time, and the next waits.
class ScratchRandomState {
 public:
  ScratchRandomState();
  ScratchRandomState(const ScratchRandomState&) = delete;
  ScratchRandomState& operator=(const ScratchRandomState&) = delete;
  ~ScratchRandomState();

 private:
  std::scoped_lock<std::mutex> turn_;
  std::array<std::int32_t, 32> state_{};  // The default's size, so that a seed means the same.
  char* saved_;
};

}  // namespace scfree::detail
