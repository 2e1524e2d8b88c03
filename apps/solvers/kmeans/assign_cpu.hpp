// A CPU slot's share of the assignment pass.
#pragma once

#include <cstdint>
#include <span>

#include <scfree/block_function.hpp>

#include "solvers/kmeans/listed_centres.hpp"

namespace scfree::kmeans {

/// The operands of the block function in assign.cpp. An output of no columns is not wanted.
template <class T>
struct CpuTask {
  bool reproducible;
  Range rows;
  Rows<const T> points;
  Rows<const T> centres;
  Rows<int> labels;
  Rows<T> distances;
  Sums<T> offsets;
  std::span<Index> sizes;
  Sums<T> sse;
  std::span<std::uint64_t> fingerprint;
  const ListedCentres<T>* listed = nullptr;
};

void assign_on_cpu(const CpuTask<float>& task);
void assign_on_cpu(const CpuTask<double>& task);

}  // namespace scfree::kmeans
