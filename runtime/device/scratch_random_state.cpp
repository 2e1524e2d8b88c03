#include "device/scratch_random_state.hpp"

#include <pthread.h>

#include <cstdlib>
#include <memory>
#include <random>

namespace scfree::detail {
namespace {

std::mutex random_state_mutex;
[[maybe_unused]] const int unlocks_random_state_at_forks =
    pthread_atfork(nullptr, nullptr, [] { std::construct_at(&random_state_mutex); });

}  // namespace

/// A new seed each time, or the program's other threads would draw the same numbers again.
ScratchRandomState::ScratchRandomState()
    : turn_(random_state_mutex),
      saved_(initstate(std::random_device{}(), reinterpret_cast<char*>(state_.data()),
                       sizeof state_)) {}

ScratchRandomState::~ScratchRandomState() { setstate(saved_); }

}  // namespace scfree::detail
