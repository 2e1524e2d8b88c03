// A CPU slot's share of the assignment pass, by the product in product.hpp.
#pragma once

#include "solvers/kmeans/assign_cpu.hpp"

namespace scfree::kmeans {

template <class T>
struct CpuPanels {
  Rows<const float> scores;
  const T* origin;
  T scale;
  float radius;
  float min_square;
};

void assign_by_product(const CpuTask<float>& task, const CpuPanels<float>& panels);
void assign_by_product(const CpuTask<double>& task, const CpuPanels<double>& panels);

}  // namespace scfree::kmeans
