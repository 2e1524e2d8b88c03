#include "base/hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace scfree::detail {

void Hash::add_part(std::span<const std::byte> bytes) {
  value_ = XXH3_64bits_withSeed(bytes.data(), bytes.size(), value_);
}

}  // namespace scfree::detail
