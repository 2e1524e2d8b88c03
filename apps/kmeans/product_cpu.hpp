// A CPU slot's share of the assignment pass, by the product in product.hpp.
#pragma once

#include "kmeans/assign_cpu.hpp"

namespace scfree::kmeans {

struct CpuPanels {
  Rows<const float> scores;
  const float* origin;
  float radius;
};

void assign_by_product(const CpuTask<float>& task, const CpuPanels& panels);
void assign_by_product(const CpuTask<double>& task, const CpuPanels& panels);

}  // namespace scfree::kmeans
