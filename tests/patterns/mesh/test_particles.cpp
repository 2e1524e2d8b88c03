// Neighbour searches against a look at every pair. These cases also run on several ranks.
#include <array>

#include "patterns/mesh/graphs.hpp"
#include "setups.hpp"

namespace scfree::test {

SCFREE_LANE_FUNCTION(meet, (Ends<long> tag, Into<long> met), {
  met[0] += 1;
  met[1] += tag[0][0];
});

SCFREE_FUNCTION(number_edges, (Into<long> met), { met[0] += element; });

namespace {

using Box = std::array<double, 3>;

/// Particles on a lattice of eighths, so that no pair is near the radius, which lies between two of
/// their distances.
template <class T>
class Swarm {
 public:
  Swarm(Runtime& runtime, int count, const Box& box, unsigned seed)
      : random_(seed),
        box_(box),
        positions_(3 * Index{count}),
        tags_(count),
        particles_(runtime, count),
        position_(particles_),
        tag_(particles_) {
    for (long& tag : tags_) tag = static_cast<long>(random_());
    tag_.assign(tags_);
    move(1000);
  }

  /// By up to so many eighths along each axis, in and out of the box.
  void move(int furthest) {
    for (T& value : positions_)
      value += static_cast<T>(static_cast<int>(random_() % (2 * furthest + 1)) - furthest) / 8;
    position_.assign(positions_);
  }

  /// Into one corner of the box.
  void crowd() {
    for (T& value : positions_) value = static_cast<T>(random_() % 24) / 8;
    position_.assign(positions_);
  }

  void check(int eighths) {
    const double radius = std::sqrt(eighths * eighths + 0.5) / 8;
    particles_.connect(position_, radius, box_);
    Nodes<long, 2> met(particles_);
    over_edges(particles_, meet, tag_, met);

    std::vector<long> expected(2 * tags_.size());
    Index edges = 0;
    for (std::size_t a = 0; a < tags_.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        if (!within(a, b, radius)) continue;
        edges += 2;
        for (const auto& [own, other] : {std::pair(a, b), std::pair(b, a)}) {
          expected[2 * own] += 1;
          expected[2 * own + 1] += tags_[other];
        }
      }
    }
    CHECK(particles_.edges() == edges);
    CHECK(met.gather() == expected);
    CHECK(position_.gather() == positions_);
  }

 private:
  bool within(std::size_t a, std::size_t b, double radius) const {
    double left = radius * radius;
    for (std::size_t axis = 0; axis < 3 && left > 0; ++axis) {
      const double direct = positions_[3 * a + axis] - positions_[3 * b + axis];
      const double apart = direct - box_[axis] * std::floor(direct / box_[axis] + 0.5);
      left -= apart * apart;
    }
    return left > 0;
  }

  std::mt19937 random_;
  Box box_;
  std::vector<T> positions_;
  std::vector<long> tags_;
  Particles particles_;
  Nodes<T, 3> position_;
  Nodes<long> tag_;
};

template <class T>
void check_moving(Runtime& runtime, int count) {
  Swarm<T> swarm(runtime, count, {5, 24, 6}, 1);
  swarm.check(9);
  for (const int furthest : {2, 2, 200}) {
    swarm.move(furthest);
    swarm.check(9);
  }
  swarm.check(14);
}

}  // namespace

TEST_CASE("the CPU finds each pair once, in boxes from under one cell wide to many") {
  on_each(lane_setups(), [](Runtime& runtime) {
    std::mt19937 random(3);
    const auto side = [&] { return static_cast<double>(4 + random() % 60) / 8; };
    for (unsigned seed = 0; seed < 20; ++seed) {
      CAPTURE(seed);
      const Box box{side(), side(), side()};
      Swarm<double> swarm(
          runtime, seed < 4 ? static_cast<int>(seed) : static_cast<int>(random() % 400), box, seed);
      swarm.check(static_cast<int>(1 + random() % 20));
      swarm.move(3);
      swarm.check(static_cast<int>(1 + random() % 20));
    }
  });
}

TEST_CASE("particles take their values with them from worker to worker") {
  on_each(with(path_setups(), &Options::scheduler, Scheduler::static_even),
          [](Runtime& runtime) { check_moving<float>(runtime, 1500); });
  on_each(with(device_setups("no sharing", Transport::automatic, no_sharing), &Options::scheduler,
               Scheduler::static_even),
          [](Runtime& runtime) { check_moving<float>(runtime, 500); });
}

TEST_CASE("a device finds each pair in narrow boxes and in crowds") {
  on_each(device_alone(), [](Runtime& runtime) {
    for (const Box& box : {Box{2, 2, 2}, Box{1, 2.5, 3.5}, Box{4, 0.5, 12}})
      Swarm<float>(runtime, 300, box, 2).check(9);
    Swarm<float> swarm(runtime, 1000, {20, 20, 20}, 3);
    swarm.check(9);
    swarm.crowd();
    swarm.check(9);
  });
}

TEST_CASE("a search on a device copies counts, and no particles or lists") {
  Runtime runtime({.device = Path::discrete, .cpu_threads = 0, .cluster = Cluster::alone()});
  constexpr int count = 20'000;
  std::vector<float> positions(3 * Index{count});
  std::ranges::generate(positions, [random = std::mt19937(4)]() mutable {
    return static_cast<float>(random() % 2000) / 100;
  });
  Particles particles(runtime, count);
  const Nodes<float, 3> position(particles, positions);
  particles.connect(position, 2, {20, 20, 20});
  const Index before = on_devices(runtime.report(), &WorkerReport::bytes_copied);
  particles.connect(position, 2, {20, 20, 20});
  if (runtime.report().workers.size() == 2)
    CHECK(on_devices(runtime.report(), &WorkerReport::bytes_copied) - before < count / 4);
  CHECK(particles.edges() > 50 * count);
}

TEST_CASE("particles that are too many for a device's memory stream through it") {
  constexpr Index cap = 512 << 10;
  Runtime runtime({.device = Path::discrete,
                   .cpu_threads = 0,
                   .device_memory = cap,
                   .cluster = Cluster::alone()});
  check_moving<float>(runtime, 2500);
  CHECK(on_devices(runtime.report(), &WorkerReport::bytes_copied) > 3 * cap);
}

SCFREE_FUNCTION(count_edges, (Into<long> count), { count[0] += 1; });

TEST_CASE("a search that is refused leaves the particles as they were") {
  Runtime runtime({.device = Path::cpu});
  Particles particles(runtime, 3);
  const std::vector<double> good{0, 0, 0, 1, 0, 0, 9.5, 0, 0};
  Nodes<double, 3> position(particles, good);
  Nodes<long> met(particles);
  check_throws<InputError>([&] { over_edges(particles, count_edges, met); }, {"connect first"});
  particles.connect(position, 1.2, {10, 10, 10});
  check_throws<InputError>([&] { particles.connect(position, 0, {10, 10, 10}); }, {"within 0"});
  check_throws<InputError>(
      [&] {
        particles.connect(position, 1, {10, -1, 10});
      },
      {"10 by -1 by 10"});
  check_throws<InputError>(
      [&] {
        Particles(runtime, 3).connect(position, 1, {9, 9, 9});
      },
      {"another mesh"});
  check_throws<InputError>([&] { Edges<double>{particles}; }, {"no Edges"});
  check_throws<InputError>([&] { over_edges(particles, number_edges, met); }, {"`element`"});
  position.assign(std::vector<double>{0, 0, 0, 1, 0, 0, 2, INFINITY, 0});
  check_throws<InputError>(
      [&] {
        particles.connect(position, 1, {10, 10, 10});
      },
      {"particle 2", "not finite"});

  Nodes<long, 2> counts(particles);
  over_edges(particles, meet, met, counts);
  CHECK(counts.gather() == std::vector<long>{2, 0, 1, 0, 1, 0});
}

TEST_CASE("a device names a position that is not finite") {
  Runtime runtime({.device = Path::discrete, .cpu_threads = 0});
  Particles particles(runtime, 2);
  Nodes<float, 3> position(particles);
  particles.connect(position, 1, {9, 9, 9});
  position.assign(std::vector<float>{0, 0, 0, 0, NAN, 0});
  check_throws<InputError>([&] { particles.connect(position, 1, {9, 9, 9}); }, {"particle 1"});
}

TEST_SUITE("gpu" * doctest::skip()) {
  TEST_CASE("a GPU searches many particles, in doubles too") {
    require_gpu();
    on_each(with(path_setups(), &Options::scheduler, Scheduler::static_even),
            [](Runtime& runtime) { check_moving<double>(runtime, 8000); });
  }
}

}  // namespace scfree::test
