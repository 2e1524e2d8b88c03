#include "engine/device_binding.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace scfree::detail {

void use_on_host(std::span<const RowUse> uses) {
  for (const RowUse& use : uses) {
    use.array->fetch(use.read);
    use.array->invalidate(use.written);
  }
}

Lease::Lease(DeviceContext& accelerator, std::vector<RowUse> uses)
    : accelerator_(&accelerator), uses_(std::move(uses)) {
  try {
    translate_errors(accelerator.device, [&] { open(); });
  } catch (...) {
    close();
    throw;
  }
}

Lease::~Lease() { close(); }

/// All are pinned before any is allocated, so that none evicts another.
void Lease::open() {
  DeviceMemory& memory = accelerator_->memory;
  for (const RowUse& use : uses_) {
    mirrors_.push_back(&use.array->whole_mirror(memory));
    mirrors_.back()->pin(std::array{use.array->all_rows()});
  }
  for (std::size_t i = 0; i < uses_.size(); ++i) {
    const Access access = uses_[i].written.empty() ? Access::read_all : Access::write;
    pointers_.push_back(mirrors_[i]->open(uses_[i].array->all_rows(), access).pointer);
  }
  std::vector<Copy> copies;
  for (std::size_t i = 0; i < uses_.size(); ++i) mirrors_[i]->plan_upload(uses_[i].read, copies);
  memory.copy(Direction::to_device, copies);
}

void Lease::close() noexcept {
  if (!committed_) accelerator_->memory.settle();
  for (Mirror* mirror : mirrors_) mirror->close();
}

bool Lease::copies() const { return std::ranges::any_of(mirrors_, &Mirror::copies); }

void Lease::commit() {
  translate_errors(accelerator_->device, [&] {
    for (std::size_t i = 0; i < uses_.size(); ++i) {
      if (uses_[i].written.empty()) continue;
      uses_[i].array->invalidate(uses_[i].written);
      mirrors_[i]->written(RangeSet(uses_[i].written));
    }
  });
  committed_ = true;
}

}  // namespace scfree::detail
