// An `Out` starts as zeros, and an `InOut` as it was, on every worker and in every pattern.
#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include <scfree/scfree.hpp>

#include "patterns/language/workers.hpp"

namespace scfree::test {
namespace {

constexpr Index rows = 3001;
/// A device holds the first in registers, and not the second.
constexpr std::array widths{2, 40};

/// Whether each value is `expected(row, column)`.
template <class Values, class Expected>
bool all_are(const Values& values, Index columns, const Expected& expected) {
  Index place = 0;
  return std::ranges::all_of(values, [&](auto value) {
    const Index own = place++;
    return value == expected(own / columns, own % columns);
  });
}

TWIN_FUNCTIONS(add_to_some, (Out<int> y, InOut<int> z, Out<uchar> byte), {
  y[1] += (Int)element;
  for (int j = 0; j < columns(z); ++j) z[j] += y[j] + 1;
  byte[0] += 300;
  z[0] += byte[0];
});

TEST_CASE("a reduction's outputs start as zeros, and what it updates as it was") {
  const auto check = [](Runtime& runtime, const auto& function) {
    for (const int width : widths) {
      Array<int> y(runtime, std::vector<int>(rows * width, 7), width);
      Array<int> z(runtime, std::vector<int>(rows * width, 5), width);
      std::vector<unsigned char> bytes(rows, 9);
      for (int turn = 0; turn < 2; ++turn) reduce(runtime, function, rows, y, z, bytes);
      CHECK(
          all_are(y.read(), width, [](Index row, Index column) { return column == 1 ? row : 0; }));
      CHECK(all_are(z.read(), width, [](Index row, Index column) {
        return 7 + 2 * (column == 0 ? 300 % 256 : column == 1 ? row : 0);
      }));
    }
  };
  on_each(path_setups(), [&](Runtime& runtime) { check(runtime, add_to_some); });
  on_each(lane_setups(), [&](Runtime& runtime) { check(runtime, add_to_some_on_lanes); });
}

TEST_CASE("so do a block function's") {
  const BlockFunction<Out<int>, InOut<int>> add_odd{
      .name = "add_odd",
      .parameters = "y, z",
      .cpu =
          [](Range task, Rows<int> y, Rows<int> z) {
            for (Index i = task.begin; i < task.end; ++i)
              z[i][0] += y[i][0] += static_cast<int>(i % 2);
          },
      .opencl = R"(
          void add_odd(SCFREE_PARAMETERS) {
            if (get_local_id(0) != 0) return;
            for (long i = 0; i < task_size; ++i) z[i] += y[i] += (task_begin + i) % 2;
          })"};
  on_each(path_setups(), [&](Runtime& runtime) {
    Array<int> y(runtime, std::vector<int>(rows, 7));
    std::vector<int> z(rows, 5);
    for (int turn = 0; turn < 2; ++turn) reduce(runtime, add_odd, rows, y, z);
    CHECK(all_are(y.read(), 1, [](Index row, Index /*column*/) { return row % 2; }));
    CHECK(all_are(z, 1, [](Index row, Index /*column*/) { return 5 + 2 * (row % 2); }));
  });
}

SCFREE_LANE_FUNCTION(add_number, (Out<int> y), { y[1] += (Int)element + 1; });

TEST_CASE("so do those of nodes and edges") {
  on_each(lone_workers(), [](Runtime& runtime) {
    std::vector<int> chain(2 * rows);
    for (Index i = 0; i < 2 * rows; ++i) chain[i] = static_cast<int>((i + 1) / 2 % rows);
    const Mesh mesh(runtime, rows, chain);
    Nodes<int, 2> nodes(mesh, std::vector<int>(2 * rows, 7));
    Edges<int, 2> edges(mesh, std::vector<int>(2 * rows, 7));
    over_nodes(mesh, add_number, nodes);
    over_edges(mesh, add_number, edges);
    const auto expected = [](Index row, Index column) { return column * (row + 1); };
    CHECK(all_are(nodes.gather(), 2, expected));
    CHECK(all_are(edges.gather(), 2, expected));
  });
}

SCFREE_FUNCTION(mark, (In<int> column, Out<int> y), { y[column[0]] += 1; });

TEST_CASE("so do those of tasks, whose memory is used again") {
  on_each(lone_workers(), [](Runtime& runtime) {
    Batcher batcher(runtime);
    for (const int width : widths) {
      const auto marking = task_kind(batcher, mark, Columns{1}, Columns{width});
      std::vector<int> marks(50);
      for (int i = 0; i < std::ssize(marks); ++i) {
        marking.submit([=](auto column) { column[0] = i % width; },
                       [i, &marks](auto y) { marks[i] = std::reduce(y.begin(), y.end()); });
        if (i % 10 == 9) batcher.wait();
      }
      CHECK(std::ranges::count(marks, 1) == 50);
    }
  });
}

}  // namespace
}  // namespace scfree::test
