// Loops over meshes against plain loops over their edges. These cases also run on several ranks.
#include <array>

#include "patterns/mesh/graphs.hpp"
#include "setups.hpp"

namespace scfree::test {

SCFREE_LANE_FUNCTION(trade,
                     (Ends<double> q, In<double> weight, Add<double> sum, Sum<double> totals), {
                       for (int k = 0; k < columns(q); ++k) {
                         sum[0][k] += weight[0] * q[1][k] + 1;
                         sum[1][k] -= weight[0] * q[0][1 - k];
                       }
                       emit(totals, 0, 1);
                       emit_if(weight[0] > 0, totals, 1, q[0][0] - 2 * q[1][1]);
                     });

SCFREE_FUNCTION(settle, (InOut<double> sum, Out<double> q, Max<double> greatest), {
  for (int k = 0; k < columns(q); ++k) {
    q[k] = (double)(((long)sum[k] + element) % 5);
    emit(greatest, 0, sum[k]);
    sum[k] = 1;
  }
});

SCFREE_LANE_FUNCTION(pull, (Ends<float> share, Into<float> inflow, Into<long> numbers), {
  inflow[0] += share[0][0] - share[1][0] / 2;
  numbers[0] += element;
});

SCFREE_FUNCTION(assemble,
                (Ends<int> value, Table<int> scale, InOut<int> memory, Out<long> number,
                 Add<int> sum),
                {
                  for (int end = 0; end < 4; ++end) {
                    if (value[end][0] > 0)
                      sum[end][0] += at(scale, end, 0) * value[(end + 1) % 4][0] + memory[0];
                  }
                  memory[0] += value[2][0];
                  number[0] = element;
                });

namespace {

/// Steps of `trade` and `settle`, on a mesh and serially side by side.
class Trading {
 public:
  Trading(Runtime& runtime, const Graph& graph, Partition partition = Partition::automatic)
      : ends_(graph.ends),
        q_(whole_numbers<double>(2 * Index{graph.nodes}, 1)),
        weight_(whole_numbers<double>(std::ssize(ends_) / 2, 2)),
        sum_(q_.size()),
        mesh_(runtime, graph.nodes, ends_,
              {.coordinates = graph.coordinates, .partition = partition}),
        mesh_q_(mesh_, q_),
        mesh_weight_(mesh_, weight_),
        mesh_sum_(mesh_) {}

  void step() {
    std::array<double, 2> totals{};
    double greatest = -1;
    over_edges(mesh_, trade, mesh_q_, mesh_weight_, mesh_sum_, totals);
    over_nodes(mesh_, settle, mesh_sum_, mesh_q_, greatest);
    CHECK(totals == trade_serially());
    CHECK(greatest == settle_serially());
  }

  /// Also compares every value.
  void check(int steps) {
    for (int done = 0; done < steps; ++done) step();
    std::array<double, 2> totals{};
    over_edges(mesh_, trade, mesh_q_, mesh_weight_, mesh_sum_, totals);
    CHECK(totals == trade_serially());
    CHECK(mesh_sum_.gather() == sum_);
    CHECK(mesh_q_.gather() == q_);
    CHECK(mesh_weight_.gather() == weight_);
  }

  void assign(unsigned seed) { mesh_q_.assign(q_ = whole_numbers<double>(std::ssize(q_), seed)); }

 private:
  std::array<double, 2> trade_serially() {
    std::array<double, 2> totals{};
    for (std::size_t edge = 0; edge < weight_.size(); ++edge) {
      const Index from = 2 * Index{ends_[2 * edge]};
      const Index to = 2 * Index{ends_[2 * edge + 1]};
      for (int k = 0; k < 2; ++k) {
        sum_[from + k] += weight_[edge] * q_[to + k] + 1;
        sum_[to + k] -= weight_[edge] * q_[from + 1 - k];
      }
      totals[0] += 1;
      if (weight_[edge] > 0) totals[1] += q_[from] - 2 * q_[to + 1];
    }
    return totals;
  }

  double settle_serially() {
    double greatest = -1;
    for (Index i = 0; i < std::ssize(q_); ++i) {
      q_[i] = static_cast<double>((static_cast<long>(sum_[i]) + i / 2) % 5);
      greatest = std::max(greatest, std::exchange(sum_[i], 1));
    }
    return greatest;
  }

  std::vector<int> ends_;
  std::vector<double> q_;
  std::vector<double> weight_;
  std::vector<double> sum_;
  Mesh<2> mesh_;
  Nodes<double, 2> mesh_q_;
  Edges<double> mesh_weight_;
  Nodes<double, 2> mesh_sum_;
};

Graph power_law() { return random_graph(6000, 160'000, 8, 3); }

Index all_elements(const Runtime& runtime) {
  Index elements = 0;
  for (const WorkerReport& worker : runtime.cluster_report().workers) elements += worker.elements;
  return elements;
}

/// Half of the nodes stay with the CPU, however fast the device is.
std::vector<Setup> even(std::vector<Setup> setups) {
  return with(std::move(setups), &Options::scheduler, Scheduler::static_even);
}

}  // namespace

TEST_CASE("the CPU matches a serial loop on random meshes, however they are partitioned") {
  on_each(lane_setups(), [](Runtime& runtime) {
    std::mt19937 random(7);
    for (unsigned seed = 0; seed < 8; ++seed) {
      CAPTURE(seed);
      const Partition partition = seed % 2 == 0 ? Partition::graph : Partition::degree;
      const auto nodes = static_cast<int>(1 + random() % 1500);
      Trading(runtime, random_graph(nodes, 2 * static_cast<int>(random() % 6000), 1 + seed, seed),
              partition)
          .check(1);
      Trading(runtime, shuffled_lattice(static_cast<int>(1 + random() % 50), seed)).check(1);
    }
  });
}

TEST_CASE("the CPU runs meshes with no nodes, no edges, or fewer nodes than ranks") {
  on_each(cpu_setups(), [](Runtime& runtime) {
    for (const Graph& graph : {Graph{0}, Graph{700}, Graph{1, {0, 0, 0, 0}}, Graph{2, {1, 0}}})
      Trading(runtime, graph).check(1);
  });
}

TEST_CASE("every mix of workers matches a serial loop, and counts each edge and node once") {
  const Graph graph = shuffled_lattice(70, 1);
  on_each(Cluster::world().size() == 1 ? all_setups(Needs::f64) : even(path_setups()),
          [&](Runtime& runtime) {
            Trading trading(runtime, graph);
            trading.check(2);
            CHECK(all_elements(runtime) == 3 * std::ssize(graph.ends) / 2 + 2 * graph.nodes);
            trading.assign(5);
            trading.check(1);
          });
}

TEST_CASE("hubs, isolated nodes, self-loops and repeated edges work on every path") {
  const Graph graph = power_law();
  on_each(even(path_setups()), [&](Runtime& runtime) {
    Trading(runtime, graph).check(2);
    if (runtime.report().workers.front().slots > 0)
      CHECK(runtime.report().workers.front().elements > 0);
  });
}

TEST_CASE("nodes get the same bits on any workers and ranks, although their sums round") {
  const Graph graph = power_law();
  const auto sums = [&](Runtime& runtime) {
    std::vector<double> values(graph.ends.size() / 2);
    std::ranges::generate(values, [angle = 0.0]() mutable { return std::sin(++angle); });
    const Mesh mesh(runtime, graph.nodes, graph.ends);
    const Nodes<double, 2> q(mesh, std::span(values).first(2 * Index{graph.nodes}));
    Nodes<double, 2> sum(mesh);
    std::array<double, 2> totals{};
    over_edges(mesh, trade, q, Edges<double>(mesh, values), sum, totals);
    return sum.gather();
  };
  Runtime serial({.device = Path::cpu,
                  .cpu_threads = 1,
                  .disable = {{Feature::avx2}},
                  .cluster = Cluster::alone()});
  const std::vector<double> expected = sums(serial);
  on_each(even(path_setups()), [&](Runtime& runtime) { CHECK(sums(runtime) == expected); });
}

TEST_CASE("the items of a small group join a hub's sums in rounds") {
  on_each(with(device_alone(), &Options::group_size, 12),
          [](Runtime& runtime) { Trading(runtime, power_law()).check(1); });
}

TEST_CASE("a directed mesh adds into the last node of each edge") {
  const Graph graph = power_law();
  const std::vector<float> share = whole_numbers<float>(graph.nodes, 4);
  std::vector<float> inflow(graph.nodes);
  std::vector<long> numbers(graph.nodes);
  for (Index edge = 0; edge < std::ssize(graph.ends) / 2; ++edge) {
    const int to = graph.ends[2 * edge + 1];
    inflow[to] += share[graph.ends[2 * edge]] - share[to] / 2;
    numbers[to] += edge;
  }
  const auto check = [&](Runtime& runtime, bool directed) {
    const Mesh mesh(runtime, graph.nodes, std::vector<Index>(graph.ends.begin(), graph.ends.end()),
                    {.directed = directed});
    Nodes<float> mesh_inflow(mesh);
    Nodes<long> mesh_numbers(mesh);
    over_edges(mesh, pull, Nodes<float>(mesh, share), mesh_inflow, mesh_numbers);
    CHECK(mesh_inflow.gather() == inflow);
    CHECK(mesh_numbers.gather() == numbers);
  };
  on_each(lane_setups(), [&](Runtime& runtime) { check(runtime, false); });
  on_each(even(device_setups("modest", Transport::automatic, modest_gpu)),
          [&](Runtime& runtime) { check(runtime, true); });
}

TEST_CASE("edges of four nodes read tables, and keep values of their own") {
  const Graph graph = random_graph(3000, 40'000, 1.5, 6);
  const Index edges = std::ssize(graph.ends) / 4;
  const std::vector<int> value = whole_numbers<int>(graph.nodes, 8);
  const std::array scale{2, 3, 5, 7};
  std::vector<int> memory(edges);
  std::vector<int> sum(graph.nodes);
  for (Index visit = 0; visit < 2 * edges; ++visit) {
    const int* ends = &graph.ends[visit % edges * 4];
    for (int end = 0; end < 4; ++end) {
      if (value[ends[end]] > 0)
        sum[ends[end]] += scale[end] * value[ends[(end + 1) % 4]] + memory[visit % edges];
    }
    memory[visit % edges] += value[ends[2]];
  }
  std::vector<long> numbers(edges);
  std::iota(numbers.begin(), numbers.end(), 0);

  on_each(even(path_setups()), [&](Runtime& runtime) {
    const Mesh<4> mesh(runtime, graph.nodes, graph.ends);
    const Nodes<int> mesh_value(mesh, value);
    Edges<int> mesh_memory(mesh);
    Edges<long> mesh_numbers(mesh);
    Nodes<int> mesh_sum(mesh);
    for (int pass = 0; pass < 2; ++pass)
      over_edges(mesh, assemble, mesh_value, scale, mesh_memory, mesh_numbers, mesh_sum);
    CHECK(mesh_sum.gather() == sum);
    CHECK(mesh_memory.gather() == memory);
    CHECK(mesh_numbers.gather() == numbers);
  });
}

TEST_CASE("once a mesh is on a device, a step copies only ghosts") {
  const Graph graph = shuffled_lattice(200, 2);
  for (const Setup& setup : even(device_setups("live", Transport::automatic))) {
    INFO("setup: ", setup.name);
    Runtime runtime(setup.options);
    Trading trading(runtime, graph);
    trading.check(2);
    trading.step();
    const Index before = on_devices(runtime.report(), &WorkerReport::bytes_copied);
    trading.step();
    const Index copied = on_devices(runtime.report(), &WorkerReport::bytes_copied) - before;
    const bool alone = setup.options.cpu_threads == 0 && runtime.cluster().size() == 1 &&
                       runtime.report().workers.size() == 2;
    if (alone || setup.options.device == Path::fused) {
      CHECK(copied == 0);
    } else {
      // Rows of 16 bytes, both ways, on a border at most three times as long as the lattice's side.
      CHECK(copied > 0);
      CHECK(copied <= 16 * 2 * 3 * 200);
    }
  }
}

TEST_CASE("a mesh that is larger than a device's memory streams through it") {
  constexpr Index cap = 256 << 10;
  for (const Graph& graph : {shuffled_lattice(200, 3), random_graph(4000, 120'000, 1, 4)}) {
    for (const int threads : {0, 2}) {
      Runtime runtime({.device = Path::discrete, .cpu_threads = threads, .device_memory = cap});
      Trading(runtime, graph).check(1);
      CHECK(on_devices(runtime.report(), &WorkerReport::bytes_copied) > 2 * cap);
    }
  }
}

TEST_CASE("nodes that change workers as speeds are measured keep their values") {
  on_each({{"mixed", {.device = Path::discrete, .cpu_threads = 1}}},
          [](Runtime& runtime) { Trading(runtime, shuffled_lattice(60, 4)).check(150); });
}

TEST_CASE("a wrong mesh is refused by its first wrong place") {
  Runtime runtime({.device = Path::cpu});
  const auto plan = [&](const Graph& graph, Partition partition = Partition::automatic) {
    return [=, &runtime] {
      Mesh(runtime, graph.nodes, graph.ends,
           {.coordinates = graph.coordinates, .partition = partition});
    };
  };
  check_throws<InputError>(plan({3, {0, 1, 2, 3, 7, 0}}), {"edge 1 names node 3", "3 nodes"});
  check_throws<InputError>(plan({3, {0, -1}}), {"edge 0 names node -1"});
  check_throws<InputError>(plan({3, {0, 1, 2}}), {"3 node numbers", "edges of 2"});
  check_throws<InputError>(plan({-1}), {"not -1"});
  check_throws<InputError>(plan({2, {0, 1}, {0, 1, 2}}), {"3 coordinates", "2 nodes"});
  check_throws<InputError>(plan({2, {0, 1}}, Partition::geometric), {"needs the nodes"});
  check_throws<InputError>(plan({2, {0, 1}, {0, NAN}}), {"coordinate of node 1"});
  check_throws<InputError>(
      [&] {
        Mesh(runtime, 3, std::vector<Index>{0, Index{1} << 32});
      },
      {"node 4294967296"});
  check_throws<InputError>([&] { Mesh(runtime, Index{1} << 40, std::vector<int>{}); },
                           {"a mesh has 0 to"});
  if (runtime.cluster().size() > 1)
    check_throws<InputError>(plan({9, {0, runtime.cluster().rank()}}), {"differ in a mesh"});
}

TEST_CASE("wrong arguments are refused by name, and the mesh works on") {
  Runtime runtime({.device = Path::cpu});
  const std::vector ends{0, 1, 1, 2};
  const Mesh mesh(runtime, 3, ends);
  const Mesh directed(runtime, 3, ends, {.directed = true});
  Nodes<double, 2> q(mesh);
  Nodes<double, 2> sum(mesh);
  Nodes<double, 2> other(directed);
  Nodes<double, 2> another(directed);
  const Edges<double> weight(mesh);
  std::array<double, 2> totals{};
  std::array<double, 0> no_totals{};
  check_throws<InputError>([&] { q.assign(std::vector<double>(5)); },
                           {"5 values", "2 for each", "3 nodes"});
  check_throws<InputError>([&] { over_edges(mesh, trade, q, weight, q, totals); },
                           {"trade", "\"sum\"", "\"q\""});
  check_throws<InputError>([&] { over_edges(mesh, trade, other, weight, sum, totals); },
                           {"\"q\"", "another mesh"});
  check_throws<InputError>(
      [&] { over_edges(directed, trade, other, Edges<double>(directed), another, totals); },
      {"\"sum\"", "directed", "Into"});
  check_throws<InputError>([&] { over_edges(mesh, trade, q, weight, sum, no_totals); },
                           {"the key 0", "\"totals\""});

  sum = Nodes<double, 2>(mesh);
  over_edges(mesh, trade, q, weight, sum, totals);
  CHECK(sum.gather() == std::vector<double>{1, 1, 1, 1, 0, 0});
  CHECK(totals[0] == 2);
}

TEST_CASE("ranks that pass different edges or values are refused") {
  Runtime runtime({.device = Path::cpu});
  const int own = std::min(runtime.cluster().rank(), 1);
  const auto make = [&](int middle, int value) {
    const Mesh<3> mesh(runtime, 4, std::vector{0, middle, 3});
    return Nodes<int>(mesh, std::vector{0, 0, value, 0}).gather();
  };
  CHECK(make(1, 7) == std::vector{0, 0, 7, 0});
  if (runtime.cluster().size() == 1) return;
  check_throws<InputError>([&] { make(1 + own, 7); }, {"differ in a mesh"});
  check_throws<InputError>([&] { make(1, own); }, {"differ in the values"});
}

TEST_SUITE("gpu" * doctest::skip()) {
  TEST_CASE("a mesh moves to a GPU that starts while it is being solved") {
    require_gpu();
    Runtime runtime({.device = Path::automatic, .cpu_threads = 1});
    Trading trading(runtime, shuffled_lattice(700, 5));
    for (int step = 0; step < 3000 && on_devices(runtime.report(), &WorkerReport::tasks) == 0;
         ++step)
      trading.step();
    trading.check(5);
    CHECK(on_devices(runtime.report(), &WorkerReport::tasks) > 0);
  }

  TEST_CASE("large meshes match on a GPU, with and without its fast paths") {
    require_gpu();
    for (const Graph& graph :
         {shuffled_lattice(1000, 6), random_graph(500'000, 12'000'000, 12, 7)}) {
      on_each(device_alone(), [&](Runtime& runtime) { Trading(runtime, graph).check(3); });
      on_each(device_alone({Feature::ptx, Feature::host_buffer}),
              [&](Runtime& runtime) { Trading(runtime, graph).check(3); });
    }
  }
}

}  // namespace scfree::test
