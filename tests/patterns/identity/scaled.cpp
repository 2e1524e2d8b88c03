// This is compiled once for each FACTOR, as the function MULTIPLY. Only a constant differs.
#include "patterns/identity/scaled.hpp"

#include <vector>

#include <scfree/scfree.hpp>

using namespace scfree;

SCFREE_CONSTANT(int, factor, FACTOR);
SCFREE_STENCIL(scale_cell, (Field<int> u), { next(u) = factor * u(); });
SCFREE_FUNCTION(scale_row, (In<int> x, Out<int> y), { y[0] = factor * x[0]; });

extern "C" void MULTIPLY(Runtime& runtime, Products& products) {
  const std::vector<int> one{1};
  const BlockFunction<In<int>, Out<int>> scale_block{
      .name = "scale",
      .parameters = "x, y",
      .opencl =
          "void scale(SCFREE_PARAMETERS) { if (get_local_id(0) == 0) y[0] = factor * x[0]; }"};
  reduce(runtime, scale_block, 1, one, std::span(products).first(1));

  Grid<int> grid(runtime, {1}, one);
  sweep(runtime, scale_cell, 1, grid);
  products[1] = grid.gather()[0];

  const Mesh mesh(runtime, 1, std::vector{0, 0});
  Nodes<int> scaled(mesh);
  over_nodes(mesh, scale_row, Nodes<int>(mesh, one), scaled);
  products[2] = scaled.gather()[0];

  Batcher batcher(runtime);
  task_kind(batcher, scale_row, Columns{1}, Columns{1})
      .submit([](auto x) { x[0] = 1; }, [&](auto y) { products[3] = y[0]; });
  batcher.wait();
}
