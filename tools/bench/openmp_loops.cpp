// The loops of loops.cpp in OpenMP, on one thread or on all, whichever is faster.
#include <omp.h>
#include <sys/mman.h>

#include <array>
#include <cstdlib>
#include <functional>
#include <map>

#include "loop_work.hpp"

namespace scfree::bench {
namespace {

/// Zeros on huge pages, for as long as the program runs.
template <class T>
std::span<T> allocate(long count) {
  const std::size_t bytes = count * sizeof(T);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, bytes, MADV_HUGEPAGE);
  return {static_cast<T*>(memory), static_cast<std::size_t>(count)};
}

template <class T>
class Loops {
 public:
  explicit Loops(const LoopDraw& draw)
      : n_(draw.rows),
        width_(draw.columns),
        key_count_(draw.keys),
        x_(allocate<T>(n_ * width_)),
        y_(allocate<T>(n_)),
        z_(allocate<T>(n_)),
        weights_(allocate<T>(width_)),
        keys_(allocate<int>(n_)) {
    LoopDraw::fill(x_, 1);
    LoopDraw::fill(y_, 2);
    LoopDraw::fill(weights_, 3);
    draw.fill_keys(keys_);
  }

  std::function<void()> named(const std::string& name) {
    const T* x = x_.data();
    const T* y = y_.data();
    const int* keys = keys_.data();
    const std::map<std::string, std::function<void()>> loops{
        {"triad", [=, this] { map([=](long i) { return x[i] + T{0.25} * y[i]; }); }},
        {"threshold", [=, this] { map([=](long i) { return x[i] > y[i] ? x[i] : 0; }); }},
        {"sigmoid", [=, this] { map([=](long i) { return 1 / (1 + std::exp(-x[i])); }); }},
        {"length",
         [=, this] { map([=](long i) { return std::sqrt(x[i] * x[i] + y[i] * y[i]); }); }},
        {"sum", [=, this] { sums_ = {sum<double>([=](long i) { return x[i]; })}; }},
        {"dot", [=, this] { sums_ = {sum<double>([=](long i) { return x[i] * y[i]; })}; }},
        {"extremes", [this] { extremes(); }},
        {"moments", [this] { moments(); }},
        {"count",
         [=, this] { counts_ = {sum<long>([=](long i) { return x[i] > y[i] ? 1 : 0; })}; }},
        {"histogram",
         [=, this] { by_key(counts_, key_count_, [=](long i, long* own) { ++own[keys[i]]; }); }},
        {"by-key",
         [=, this] {
           by_key(sums_, key_count_, [=](long i, double* own) { own[keys[i]] += x[i]; });
         }},
        {"row-norms", [this] { row_norms(); }},
        {"column-sums", [this] { add_rows([](long /*row*/) { return T{1}; }); }},
        {"logistic",
         [=, this] {
           add_rows(
               [=, this](long i) { return 1 / (1 + std::exp(-dot(i, weights_.data()))) - y[i]; });
         }},
    };
    return loops.at(name);
  }

  double answer() const {
    return checksum(z_) + checksum(sums_) + checksum(counts_) + checksum(range_);
  }

 private:
  template <class Function>
  void map(Function function) {
    T* z = z_.data();
    const long n = n_;
#pragma omp parallel for simd firstprivate(function)
    for (long i = 0; i < n; ++i) z[i] = function(i);
  }

  template <class Total, class Function>
  Total sum(Function function) const {
    Total total = 0;
    const long n = n_;
#pragma omp parallel for simd reduction(+ : total) firstprivate(function)
    for (long i = 0; i < n; ++i) total += function(i);
    return total;
  }

  void extremes() {
    const T* x = x_.data();
    const long n = n_;
    T least = 1;
    T greatest = 0;
#pragma omp parallel for simd reduction(min : least) reduction(max : greatest)
    for (long i = 0; i < n; ++i) {
      least = x[i] < least ? x[i] : least;
      greatest = x[i] > greatest ? x[i] : greatest;
    }
    range_ = {least, greatest};
  }

  void moments() {
    const T* x = x_.data();
    const long n = n_;
    double first = 0;
    double second = 0;
    double third = 0;
#pragma omp parallel for simd reduction(+ : first, second, third)
    for (long i = 0; i < n; ++i) {
      first += x[i];
      second += x[i] * x[i];
      third += x[i] * x[i] * x[i];
    }
    sums_ = {first, second, third};
  }

  /// The first thread adds to the totals, and each other one to a copy that it keeps between calls.
  template <class Total, class Function>
  void by_key(std::vector<Total>& totals, int count, Function add) {
    static const std::span<Total> copies =
        allocate<Total>(long{omp_get_num_procs()} * (count + 16));
    totals.assign(count, 0);
    const long n = n_;
#pragma omp parallel firstprivate(add)
    {
      const auto copy_of = [&](long thread) { return &copies[thread * (count + 16)]; };
      const int thread = omp_get_thread_num();
      Total* own = thread == 0 ? totals.data() : copy_of(thread);
      if (thread > 0) std::fill_n(own, count, 0);
#pragma omp for
      for (long i = 0; i < n; ++i) add(i, own);
      for (int other = 1; other < omp_get_num_threads(); ++other) {
#pragma omp for simd schedule(static) nowait
        for (int key = 0; key < count; ++key) totals[key] += copy_of(other)[key];
      }
    }
  }

  T dot(long row, const T* with) const {
    const T* x = &x_[row * width_];
    T total = 0;
#pragma omp simd reduction(+ : total)
    for (int j = 0; j < width_; ++j) total += x[j] * with[j];
    return total;
  }

  void row_norms() {
#pragma omp parallel for
    for (long i = 0; i < n_; ++i) z_[i] = dot(i, &x_[i * width_]);
  }

  template <class Function>
  void add_rows(Function factor_of) {
    by_key(sums_, width_, [=, x = x_.data(), width = width_](long i, double* own) {
      const T factor = factor_of(i);
#pragma omp simd
      for (int j = 0; j < width; ++j) own[j] += factor * x[i * width + j];
    });
  }

  long n_;
  int width_;
  int key_count_;
  std::span<T> x_;
  std::span<T> y_;
  std::span<T> z_;
  std::span<T> weights_;
  std::span<int> keys_;
  std::vector<double> sums_;
  std::vector<long> counts_;
  std::array<T, 2> range_{};
};

template <class T>
void time_loop(const LoopDraw& draw) {
  Loops<T> loops(draw);
  const double on_all = seconds_a_call(loops.named(draw.loop));
  omp_set_num_threads(1);
  const double on_one = seconds_a_call(loops.named(draw.loop));
  print_loop_result(std::min(on_all, on_one), loops.answer());
}

}  // namespace
}  // namespace scfree::bench

int main(int argc, char** argv) {
  using namespace scfree::bench;
  return run_program(fmt::format("bench_openmp_loops {}", loop_arguments).c_str(), argc, argv,
                     [](const std::vector<std::string>& arguments) {
                       const LoopDraw draw(arguments);
                       draw.is_f32 ? time_loop<float>(draw) : time_loop<double>(draw);
                     });
}
