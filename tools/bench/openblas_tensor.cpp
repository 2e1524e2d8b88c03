// The peer of bench_tensor on the CPU: a loop of OpenBLAS products, one for each axis of each term.
#include <cblas.h>

#include <array>
#include <memory>

#include "tensor_work.hpp"
#include "timing.hpp"

namespace scfree::bench {
namespace {

/// Which of OpenBLAS's kernels is fastest depends on the edge and the processor.
struct Layout {
  /// Each product takes the first axis and makes it the last, or else the reverse.
  bool first_to_last;
  bool transposed_matrices;
};

/// Starts on a cache line, so that OpenBLAS's loads do not straddle two.
class AlignedValues {
 public:
  explicit AlignedValues(std::span<const double> values) : storage_(values.size() + 8) {
    void* start = storage_.data();
    std::size_t room = storage_.size() * sizeof(double);
    values_ = static_cast<double*>(std::align(64, values.size_bytes(), start, room));
    std::ranges::copy(values, values_);
  }
  AlignedValues(AlignedValues&&) = default;

  double* data() const { return values_; }

 private:
  std::vector<double> storage_;
  double* values_;
};

int count_threads() {
  int threads = 0;
#pragma omp parallel reduction(+ : threads)
  ++threads;
  return threads;
}

class Transforms {
 public:
  Transforms(int dimensions, int edge, Layout layout)
      : dimensions_(dimensions),
        edge_(edge),
        rest_(static_cast<int>(std::lround(std::pow(edge, dimensions - 1)))),
        layout_(layout) {
    for (int axis = 0; axis < dimensions; ++axis) matrices_.emplace_back(matrices_of(axis));
    const int each = static_cast<int>(std::ceil(flops_of_thread / tensor_flops(dimensions, edge)));
    for (int t = 0; t < each * count_threads(); ++t) {
      tensors_.emplace_back(tensor_values(size(), 10 + t));
      results_.emplace_back(std::vector<double>(size()));
    }
  }

  void run() {
#pragma omp parallel
    {
      const std::vector<double> zeros(size());
      const std::array stages{AlignedValues(zeros), AlignedValues(zeros)};
#pragma omp for schedule(dynamic)
      for (std::size_t t = 0; t < tensors_.size(); ++t)
        transform(tensors_[t].data(), stages, results_[t].data());
    }
  }

  double flops() const { return tensor_flops(dimensions_, edge_) * std::ssize(tensors_); }
  double answer() const {
    return tensor_checksum({results_[0].data(), results_[0].data() + size()});
  }

 private:
  static constexpr double flops_of_thread = 2e9;

  long size() const { return long{rest_} * edge_; }

  std::vector<double> matrices_of(int axis) const {
    std::vector<double> values = tensor_values(long{tensor_terms} * edge_ * edge_, axis);
    if (!layout_.transposed_matrices) return values;
    for (auto matrix = values.begin(); matrix != values.end(); matrix += edge_ * edge_) {
      for (int j = 0; j < edge_; ++j) {
        for (int i = 0; i < j; ++i) std::swap(matrix[j * edge_ + i], matrix[i * edge_ + j]);
      }
    }
    return values;
  }

  void transform(const double* tensor, const std::array<AlignedValues, 2>& stages,
                 double* result) const {
    std::fill_n(result, size(), 0);
    for (int term = 0; term < tensor_terms; ++term) {
      const double* from = tensor;
      for (int step = 0; step < dimensions_; ++step) {
        const bool final = step == dimensions_ - 1;
        const int axis = layout_.first_to_last ? step : dimensions_ - 1 - step;
        double* to = final ? result : stages[step % 2].data();
        multiply(from, matrices_[axis].data() + term * edge_ * edge_, final ? 1 : 0, to);
        from = to;
      }
    }
  }

  void multiply(const double* from, const double* matrix, double beta, double* to) const {
    if (layout_.first_to_last) {
      cblas_dgemm(CblasRowMajor, CblasTrans,
                  layout_.transposed_matrices ? CblasTrans : CblasNoTrans, rest_, edge_, edge_, 1,
                  from, rest_, matrix, edge_, beta, to, edge_);
    } else {
      cblas_dgemm(CblasRowMajor, layout_.transposed_matrices ? CblasNoTrans : CblasTrans,
                  CblasTrans, edge_, rest_, edge_, 1, matrix, edge_, from, edge_, beta, to, rest_);
    }
  }

  int dimensions_;
  int edge_;
  int rest_;  // The values of a tensor for each index of one axis.
  Layout layout_;
  std::vector<AlignedValues> matrices_;
  std::vector<AlignedValues> tensors_;
  std::vector<AlignedValues> results_;
};

void measure(int dimensions, int edge) {
  if (dimensions < 3 || dimensions > 4 || edge < 1)
    throw std::invalid_argument("DIMENSIONS must be 3 or 4, and EDGE positive");
  openblas_set_num_threads(1);
  double best_rate = 0;
  double answer = 0;
  for (const bool first_to_last : {true, false}) {
    for (const bool transposed_matrices : {false, true}) {
      Transforms transforms(dimensions, edge, {first_to_last, transposed_matrices});
      const double rate = transforms.flops() / median_seconds_of([&] { transforms.run(); }) / 1e9;
      if (rate <= best_rate) continue;
      best_rate = rate;
      answer = transforms.answer();
    }
  }
  fmt::print("{{\"rate\": {:.4g}, \"answer\": [{}]}}\n", best_rate, answer);
}

}  // namespace
}  // namespace scfree::bench

int main(int argc, char** argv) {
  using namespace scfree::bench;
  return run_program(
      "bench_openblas_tensor DIMENSIONS EDGE", argc, argv,
      [](const auto& arguments) { measure(std::stoi(arguments[0]), std::stoi(arguments[1])); });
}
