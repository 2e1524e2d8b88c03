#pragma once

#include <scfree/function.hpp>

namespace scfree::kmeans {

// Summed over the points, this stands for all their labels, so that none need be stored to learn
// whether any has changed.
SCFREE_HELPER(ULong, label_hash, (ULong row, ULong label), {
  ULong bits = (row + (label << 40)) * 0x9e3779b97f4a7c15UL;
  bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93UL;
  return bits ^ (bits >> 32);
});

}  // namespace scfree::kmeans
