#include "patterns/stencil/weighing.hpp"

#include <cstdint>

// Each adds up its neighbours with weights that tell them apart, then a source, then a term that
// tells the cells apart. It emits each cell's number, and the greatest new value.

SCFREE_HELPER(real, weight, (real scale, int z, int y, int x),
              { return scale * (real)(8 + (z * 5 + y * 3 + x) % 7); });

SCFREE_STENCIL(weigh_1,
               (Field<real> u, In<real> source, real scale, Sum<long> numbers, Max<real> greatest),
               {
                 Real sum = 0;
                 for (int x = -radius(u); x <= radius(u); ++x) sum += weight(scale, 0, 0, x) * u(x);
                 const Long number = coordinate(u, 0);
                 next(u) = sum + source(-radius(u)) + (Real)(number & 3);
                 emit(numbers, 0, number + 1);
                 emit(greatest, 0, next(u));
               });

SCFREE_STENCIL(weigh_2,
               (Field<real> u, In<real> source, real scale, Sum<long> numbers, Max<real> greatest,
                int box),
               {
                 Real sum = 0;
                 for (int y = -radius(u); y <= radius(u); ++y) {
                   for (int x = -radius(u); x <= radius(u); ++x) {
                     if (box != 0 || y == 0 || x == 0) sum += weight(scale, 0, y, x) * u(y, x);
                   }
                 }
                 const Long number = coordinate(u, 0) * extent(u, 1) + coordinate(u, 1);
                 next(u) = sum + source(0, -radius(u)) + (Real)(number & 3);
                 emit(numbers, 0, number + 1);
                 emit(greatest, 0, next(u));
               });

SCFREE_STENCIL(weigh_box_3,
               (Field<real> u, In<real> source, real scale, Sum<long> numbers, Max<real> greatest),
               {
                 Real sum = 0;
                 for (int z = -radius(u); z <= radius(u); ++z) {
                   for (int y = -radius(u); y <= radius(u); ++y) {
                     for (int x = -radius(u); x <= radius(u); ++x)
                       sum += weight(scale, z, y, x) * u(z, y, x);
                   }
                 }
                 const Long number =
                     (coordinate(u, 0) * extent(u, 1) + coordinate(u, 1)) * extent(u, 2) +
                     coordinate(u, 2);
                 next(u) = sum + source(0, 0, -radius(u)) + (Real)(number & 3);
                 emit(numbers, 0, number + 1);
                 emit(greatest, 0, next(u));
               });

SCFREE_STENCIL(weigh_star_3,
               (Field<real> u, In<real> source, real scale, Sum<long> numbers, Max<real> greatest),
               {
                 Real sum = 0;
                 for (int z = -radius(u); z < 0; ++z) sum += weight(scale, z, 0, 0) * u(z, 0, 0);
                 for (int y = -radius(u); y < 0; ++y) sum += weight(scale, 0, y, 0) * u(0, y, 0);
                 for (int x = -radius(u); x <= radius(u); ++x)
                   sum += weight(scale, 0, 0, x) * u(0, 0, x);
                 for (int y = 1; y <= radius(u); ++y) sum += weight(scale, 0, y, 0) * u(0, y, 0);
                 for (int z = 1; z <= radius(u); ++z) sum += weight(scale, z, 0, 0) * u(z, 0, 0);
                 const Long number =
                     (coordinate(u, 0) * extent(u, 1) + coordinate(u, 1)) * extent(u, 2) +
                     coordinate(u, 2);
                 next(u) = sum + source(0, 0, -radius(u)) + (Real)(number & 3);
                 emit(numbers, 0, number + 1);
                 emit(greatest, 0, next(u));
               });

namespace scfree::test {
namespace {

using Point = std::array<Index, 3>;

template <class T>
struct Outcome {
  std::vector<T> values;
  std::int64_t numbers = 0;
  T greatest = -1000;
};

template <class T>
class Reference {
 public:
  explicit Reference(const Weighing& weighing) : options_(weighing.options) {
    const std::size_t lacking = 3 - weighing.extents.size();
    for (std::size_t axis = lacking; axis < 3; ++axis) {
      extents_[axis] = weighing.extents[axis - lacking];
      radii_[axis] = *options_.radius;
    }
    for (Index z = -radii_[0]; z <= radii_[0]; ++z) {
      for (Index y = -radii_[1]; y <= radii_[1]; ++y) {
        for (Index x = -radii_[2]; x <= radii_[2]; ++x) {
          if (weighing.shape == Shape::box || (z != 0) + (y != 0) + (x != 0) < 2)
            offsets_.push_back({z, y, x});
        }
      }
    }
  }

  /// Keeps the sum of the weights near 1.
  T scale() const { return T{1} / static_cast<T>(9 * offsets_.size()); }

  void step(Outcome<T>& outcome, const std::vector<T>& source, bool emits) const {
    const std::vector<T> old = outcome.values;
    for (Index cell = 0; cell < std::ssize(old); ++cell) {
      const Point at{cell / (extents_[1] * extents_[2]), cell / extents_[2] % extents_[1],
                     cell % extents_[2]};
      if (is_fixed(at)) continue;
      T sum = 0;
      for (const Point& offset : offsets_) {
        const T weight =
            scale() * static_cast<T>(8 + (offset[0] * 5 + offset[1] * 3 + offset[2]) % 7);
        sum += weight * old[beside(at, offset)];
      }
      outcome.values[cell] =
          sum + source[beside(at, {0, 0, -radii_[2]})] + static_cast<T>(cell % 4);
      if (!emits) continue;
      outcome.numbers += cell + 1;
      outcome.greatest = std::max(outcome.greatest, outcome.values[cell]);
    }
  }

 private:
  bool is_fixed(const Point& at) const {
    bool near_edge = false;
    for (int axis = 0; axis < 3; ++axis)
      near_edge |= at[axis] < radii_[axis] || at[axis] >= extents_[axis] - radii_[axis];
    return near_edge && options_.boundary == Boundary::fixed;
  }

  Index beside(const Point& at, const Point& offset) const {
    Index cell = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const Index extent = extents_[axis];
      Index index = at[axis] + offset[axis];
      if (index < 0 || index >= extent)
        index = options_.boundary == Boundary::periodic ? (index % extent + extent) % extent
                                                        : std::clamp<Index>(index, 0, extent - 1);
      cell = cell * extent + index;
    }
    return cell;
  }

  SweepOptions options_;
  Point extents_{1, 1, 1};
  Point radii_{};
  std::vector<Point> offsets_;
};

}  // namespace

std::vector<Index> random_extents(std::mt19937& random, int dimensions, Index max_cells) {
  constexpr std::array<Index, 18> choices{1,  2,  3,  4,  5,   7,   8,   13,   31,
                                          32, 61, 64, 97, 128, 257, 600, 1031, 9001};
  for (;;) {
    Weighing drawn;
    for (int axis = 0; axis < dimensions; ++axis)
      drawn.extents.push_back(choices.at(random() % choices.size()));
    if (drawn.cells() <= max_cells) return drawn.extents;
  }
}

template <class T>
void check_weighing(Runtime& runtime, const Weighing& weighing, int calls) {
  INFO(weighing.describe());
  const Reference<T> reference(weighing);
  const std::vector<T> sources = random_values<T>(weighing.cells(), 2);
  Outcome<T> expected{random_values<T>(weighing.cells(), 1)};
  Outcome<T> got;
  Grid<T> grid = grid_of(runtime, weighing.extents, expected.values);
  const Grid<T> source = grid_of(runtime, weighing.extents, sources);
  const auto run = [&](const auto& stencil, auto... box) {
    sweep(runtime, stencil, weighing.options, grid, source, reference.scale(), got.numbers,
          got.greatest, box...);
  };
  const int box = weighing.shape == Shape::box ? 1 : 0;
  for (int call = 0; call < calls; ++call) {
    if (weighing.extents.size() == 1) run(weigh_1);
    if (weighing.extents.size() == 2) run(weigh_2, box);
    if (weighing.extents.size() == 3) box != 0 ? run(weigh_box_3) : run(weigh_star_3);
    for (Index left = weighing.options.steps; left > 0; --left)
      reference.step(expected, sources, left == 1);
  }

  got.values = grid.gather();
  const auto first_wrong =
      std::ranges::mismatch(got.values, expected.values).in1 - got.values.begin();
  CHECK(first_wrong == weighing.cells());
  CHECK(got.numbers == expected.numbers);
  CHECK(got.greatest == expected.greatest);
}

template void check_weighing<float>(Runtime&, const Weighing&, int);
template void check_weighing<double>(Runtime&, const Weighing&, int);

}  // namespace scfree::test
