#include "io/graph/name_table.hpp"

#include <functional>

namespace scfree::io {
namespace {

std::uint32_t hash_of(std::string_view name) { return std::hash<std::string_view>{}(name); }

}  // namespace

std::optional<std::uint32_t> NameTable::find(std::string_view name) const {
  const std::uint32_t hash = hash_of(name);
  for (std::size_t at = hash;; ++at) {
    const Slot slot = slots_[at & (slots_.size() - 1)];
    if (slot.number == vacant) return std::nullopt;
    if (slot.hash == hash && names_[slot.number] == name) return slot.number;
  }
}

std::uint32_t NameTable::add(std::string name) {
  if (2 * names_.size() >= slots_.size()) {
    for (const Slot slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.number != vacant) place(slot);
    }
  }
  const auto number = static_cast<std::uint32_t>(names_.size());
  place({hash_of(name), number});
  names_.push_back(std::move(name));
  return number;
}

void NameTable::place(Slot slot) {
  std::size_t at = slot.hash;
  while (slots_[at & (slots_.size() - 1)].number != vacant) ++at;
  slots_[at & (slots_.size() - 1)] = slot;
}

}  // namespace scfree::io
