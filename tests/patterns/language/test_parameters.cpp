// Outputs, tables and plain values, and the helpers, structs and constants that functions name.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include <scfree/scfree.hpp>

#include "setups.hpp"

using namespace scfree::test;
using scfree::Array;
using scfree::Index;
using scfree::Runtime;

SCFREE_HELPER(Float, square, (Float x), { return x * x; });

SCFREE_LANE_FUNCTION(find_nearest,
                     (In<float> point, Table<float> centres, Out<int> label, Sum<int> members), {
                       Float least = INFINITY;
                       Int nearest = 0;
                       for (int k = 0; k < rows(centres); ++k) {
                         Float distance = 0;
                         for (int j = 0; j < columns(point); ++j)
                           distance += square(point[j] - at(centres, k, j));
                         nearest = select(distance < least, k, nearest);
                         least = min(least, distance);
                       }
                       if (columns(label) > 0) label[0] = nearest;
                       emit(members, nearest, 1);
                     });

TEST_CASE("an output holds each element's result, or has no columns and is left out") {
  constexpr Index count = 5001;
  constexpr Index clusters = 7;
  // Rows too wide for an item's registers. Point i lies beside centre i % clusters.
  constexpr Index width = 40;
  std::vector<int> expected_labels(count);
  std::vector<std::int64_t> expected_members(clusters);
  for (Index i = 0; i < count; ++i) ++expected_members[expected_labels[i] = i % clusters];

  on_each(path_setups(), [&](Runtime& runtime) {
    Array<float> centres(runtime, clusters, width);
    Array<float> points(runtime, count, width);
    for (Index k = 0; k < clusters; ++k) centres.write({k, k + 1})[5 * k] = 10;
    for (Index i = 0; i < count; ++i) points.write({i, i + 1})[5 * (i % clusters)] = 9;
    for (const Index columns : {1, 0}) {
      Array<int> labels(runtime, count, columns);
      std::vector<std::int64_t> members(clusters);
      scfree::reduce(runtime, find_nearest, count, points, centres, labels, members);
      CHECK(members == expected_members);
      CHECK(std::ranges::equal(labels.read(), std::span(expected_labels).first(count * columns)));
    }
  });
}

SCFREE_LANE_FUNCTION(gather, (In<int> index, Table<short> small, Table<int> large, Out<int> found),
                     {
                       found[0] = at_if(index[0] >= 0 && index[1] >= 0, small, index[0], index[1]);
                       found[1] = at_if(index[2] >= 0, large, index[2], 0);
                     });

TEST_CASE("tables in local and global memory give an entry where it is wanted, and else 0") {
  constexpr Index count = 3001;
  constexpr int large_rows = 100'000;
  std::vector<std::int16_t> small(5 * 3);
  std::iota(small.begin(), small.end(), -7);
  std::vector<int> large(large_rows);
  std::iota(large.begin(), large.end(), 1000);

  std::mt19937 random(6);
  std::vector<int> indices;
  std::vector<int> expected;
  const auto draw = [&](int size) {
    return indices.emplace_back(std::uniform_int_distribution(-size / 2, size - 1)(random));
  };
  for (Index i = 0; i < count; ++i) {
    const int row = draw(5);
    const int column = draw(3);
    expected.push_back(row >= 0 && column >= 0 ? small[row * 3 + column] : 0);
    const int far = draw(large_rows);
    expected.push_back(far >= 0 ? large[far] : 0);
  }
  on_each(path_setups(), [&](Runtime& runtime) {
    std::vector<int> found(expected.size());
    scfree::reduce(runtime, gather, count, rows_of(runtime, indices, 3),
                   Array<const std::int16_t>::view(runtime, small, 3), large,
                   rows_of(runtime, found, std::ssize(found) / count));
    CHECK(found == expected);
  });
}

SCFREE_CONSTANT(int, axes, std::tuple_size_v<std::array<float, 3>>);
SCFREE_CONSTANT(float, time_step, 0.25f);
SCFREE_CONSTANT(float, two_steps, 2 * time_step);
SCFREE_STRUCT(Vector, { float along[3]; });
SCFREE_STRUCT(Particle, {
  unsigned char kind;
  long number;
  Vector position;
});
SCFREE_CONSTANT(Vector, wind, {{4, 0, -4}});
SCFREE_HELPER(Vector, add_scaled, (Vector a, Vector b, float scale), {
  float steps[axes];
  for (int j = 0; j < axes; ++j) steps[j] = scale * b.along[j];
  for (int j = 0; j < axes; ++j) a.along[j] += steps[j];
  return a;
});
SCFREE_HELPER(Vector, drift, (Vector a), { return add_scaled(a, wind, two_steps); });

SCFREE_FUNCTION(move_particles,
                (In<Particle> before, Table<Vector> velocities, Vector shift, uchar added,
                 Out<Particle> after),
                {
                  Particle particle = before[0];
                  const Vector velocity = at(velocities, particle.kind, 0);
                  particle.position = drift(add_scaled(particle.position, velocity, time_step));
                  particle.position = add_scaled(particle.position, shift, 1);
                  particle.number += added;
                  after[0] = particle;
                });

TEST_CASE("structs, constants and helpers may build on each other, and values change by loop") {
  constexpr Index count = 1001;
  std::vector<Particle> before;
  before.reserve(count);
  for (Index i = 0; i < count; ++i)
    before.push_back({static_cast<unsigned char>(i % 2), i << 32, {{float(i), 0, 1}}});
  const std::vector<Vector> velocities{{{0, 4, 0}}, {{0, 8, 0}}};
  on_each(path_setups(), [&](Runtime& runtime) {
    for (const int added : {1, 200}) {
      std::vector<Particle> after(count);
      const Vector shift{{0, 0, float(added)}};
      scfree::reduce(runtime, move_particles, count, before, velocities, shift, added, after);
      CHECK(std::ranges::equal(before, after, [&](const Particle& old, const Particle& moved) {
        const float* position = moved.position.along;
        return moved.kind == old.kind && moved.number == old.number + added &&
               position[0] == old.position.along[0] + 2 && position[1] == 1 + old.kind &&
               position[2] == added - 1;
      }));
    }
  });
}

// Each of these names is one of OpenCL's built-in functions, or is used by the kernel's skeleton.
// NOLINTBEGIN(readability-identifier-naming)
SCFREE_CONSTANT(int, KEYS, 2);
// NOLINTEND(readability-identifier-naming)
namespace names {
SCFREE_CONSTANT(int, end, 100);
SCFREE_HELPER(int, dot, (int a, int b), { return a * b; });
SCFREE_FUNCTION(borrow_names, (In<int> sign, Table<int> step, int index, Sum<int> length), {
  emit_if(element < end, length, element % KEYS, dot(sign[0], at(step, 0, 0)) + index);
});
}  // namespace names

TEST_CASE("the user's names do not collide with those of OpenCL or of the skeleton") {
  const std::vector<int> signs(1000, -1);
  const std::vector<int> step{5};
  on_each(path_setups(), [&](Runtime& runtime) {
    std::vector<std::int64_t> lengths(2);
    scfree::reduce(runtime, names::borrow_names, 1000, signs, step, 2, lengths);
    CHECK(lengths == std::vector<std::int64_t>{-150, -150});
  });
}

// test_names.cpp declares these names too, as a minimum.
SCFREE_HELPER(int, better, (int a, int b), { return max(a, b); });
SCFREE_OPERATION(Best, int, -1000, { return better(a, b); });
SCFREE_FUNCTION(find_best, (Reduce<Best> best), { emit(best, 0, (int)element + 1); });

TEST_CASE("a function and an operation are their file's own, as a maximum") {
  Runtime runtime({.device = scfree::Path::cpu});
  int best = Best::identity;
  scfree::reduce(runtime, find_best, 3, best);
  CHECK(best == 3);
}
