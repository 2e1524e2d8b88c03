// Times an ordinary loop, written as a plain function, on resident data. The SCFREE_ variables
// choose the workers.
#include <functional>
#include <map>

#include <scfree/scfree.hpp>

#include "loop_work.hpp"

namespace scfree::bench {
namespace {

SCFREE_FUNCTION(triad, (In<real> x, In<real> y, real a, Out<real> z), { z[0] = x[0] + a * y[0]; });
SCFREE_FUNCTION(threshold, (In<real> x, In<real> y, Out<real> z), {
  if (x[0] > y[0]) {
    z[0] = x[0];
  } else {
    z[0] = 0;
  }
});
SCFREE_FUNCTION(sigmoid, (In<real> x, Out<real> z), { z[0] = 1 / (1 + exp(-x[0])); });
SCFREE_FUNCTION(length, (In<real> x, In<real> y, Out<real> z),
                { z[0] = sqrt(x[0] * x[0] + y[0] * y[0]); });

SCFREE_FUNCTION(add_up, (In<real> x, Sum<real> total), { emit(total, 0, x[0]); });
SCFREE_FUNCTION(dot_product, (In<real> x, In<real> y, Sum<real> total),
                { emit(total, 0, x[0] * y[0]); });
SCFREE_FUNCTION(extremes, (In<real> x, Min<real> least, Max<real> greatest), {
  emit(least, 0, x[0]);
  emit(greatest, 0, x[0]);
});
SCFREE_FUNCTION(moments, (In<real> x, Sum<real> sums), {
  emit(sums, 0, x[0]);
  emit(sums, 1, x[0] * x[0]);
  emit(sums, 2, x[0] * x[0] * x[0]);
});
SCFREE_FUNCTION(count_greater, (In<real> x, In<real> y, Sum<int> count),
                { emit_if(x[0] > y[0], count, 0, 1); });

SCFREE_FUNCTION(count_keys, (In<int> key, Sum<int> counts), { emit(counts, key[0], 1); });
SCFREE_FUNCTION(sum_by_key, (In<int> key, In<real> x, Sum<real> sums),
                { emit(sums, key[0], x[0]); });

SCFREE_FUNCTION(row_norms, (In<real> x, Out<real> z), {
  real sum = 0;
  for (int j = 0; j < columns(x); ++j) sum += x[j] * x[j];
  z[0] = sum;
});
SCFREE_FUNCTION(column_sums, (In<real> x, Sum<real> sums), {
  for (int j = 0; j < columns(x); ++j) emit(sums, j, x[j]);
});
SCFREE_FUNCTION(logistic, (In<real> x, In<real> y, Table<real> weights, Sum<real> gradient), {
  real score = 0;
  for (int j = 0; j < columns(x); ++j) score += x[j] * at(weights, j, 0);
  const real error = 1 / (1 + exp(-score)) - y[0];
  for (int j = 0; j < columns(x); ++j) emit(gradient, j, error * x[j]);
});

template <class T>
void time_loop(const LoopDraw& draw) {
  Runtime runtime;
  const Index n = draw.rows;
  Array<T> x(runtime, n, draw.columns);
  Array<T> y(runtime, n);
  Array<T> z(runtime, n);
  Array<T> weights(runtime, draw.columns);
  Array<int> keys(runtime, n);
  LoopDraw::fill<T>(x.write(), 1);
  LoopDraw::fill<T>(y.write(), 2);
  LoopDraw::fill<T>(weights.write(), 3);
  draw.fill_keys(keys.write());
  std::vector<double> sums;
  std::vector<std::int64_t> counts;
  std::array<T, 2> range{};
  const auto zeroed = [](auto& totals, int size) -> auto& {
    totals.assign(size, 0);
    return totals;
  };
  const std::map<std::string, std::function<void()>> loops{
      {"triad", [&] { reduce(runtime, triad, n, x, y, T{0.25}, z); }},
      {"threshold", [&] { reduce(runtime, threshold, n, x, y, z); }},
      {"sigmoid", [&] { reduce(runtime, sigmoid, n, x, z); }},
      {"length", [&] { reduce(runtime, length, n, x, y, z); }},
      {"sum", [&] { reduce(runtime, add_up, n, x, zeroed(sums, 1)); }},
      {"dot", [&] { reduce(runtime, dot_product, n, x, y, zeroed(sums, 1)); }},
      {"extremes", [&] { reduce(runtime, extremes, n, x, range[0] = 1, range[1] = 0); }},
      {"moments", [&] { reduce(runtime, moments, n, x, zeroed(sums, 3)); }},
      {"count", [&] { reduce(runtime, count_greater, n, x, y, zeroed(counts, 1)); }},
      {"histogram", [&] { reduce(runtime, count_keys, n, keys, zeroed(counts, draw.keys)); }},
      {"by-key", [&] { reduce(runtime, sum_by_key, n, keys, x, zeroed(sums, draw.keys)); }},
      {"row-norms", [&] { reduce(runtime, row_norms, n, x, z); }},
      {"column-sums", [&] { reduce(runtime, column_sums, n, x, zeroed(sums, draw.columns)); }},
      {"logistic",
       [&] { reduce(runtime, logistic, n, x, y, weights, zeroed(sums, draw.columns)); }},
  };
  const double seconds = seconds_a_call(loops.at(draw.loop));
  print_loop_result(seconds,
                    checksum(z.read()) + checksum(sums) + checksum(counts) + checksum(range));
}

}  // namespace
}  // namespace scfree::bench

int main(int argc, char** argv) {
  using namespace scfree::bench;
  return run_program(fmt::format("bench_loops {}", loop_arguments).c_str(), argc, argv,
                     [](const std::vector<std::string>& arguments) {
                       const LoopDraw draw(arguments);
                       draw.is_f32 ? time_loop<float>(draw) : time_loop<double>(draw);
                     });
}
