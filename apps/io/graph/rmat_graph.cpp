#include <algorithm>
#include <numeric>
#include <utility>

#include <scfree/error.hpp>

#include "io/graph/graph_assembly.hpp"

#include <scfree/detail/parallel_for.hpp>

namespace scfree::io {
namespace {

constexpr int max_scale = 30;
constexpr int max_edges_per_vertex = 1 << 20;

/// Each bit of the result depends on every bit of `bits`, and no two values give the same.
constexpr std::uint64_t mix(std::uint64_t bits) {
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
  return bits ^ bits >> 32;
}

/// Draws each edge from its index alone, so that any thread can draw any of them.
class RmatEdges {
 public:
  RmatEdges(int scale, std::uint64_t seed) : scale_(scale), stream_(mix(~seed)) {}

  std::uint64_t key(std::uint64_t edge) const {
    // A level takes 16 bits to pick a quadrant, with the probabilities 0.57, 0.19, 0.19 and 0.05.
    constexpr int levels_a_draw = 4;
    constexpr int draws_an_edge = 8;
    constexpr auto top_left_end = static_cast<unsigned>(0.57 * 0x10000);
    constexpr auto top_end = static_cast<unsigned>(0.76 * 0x10000);
    constexpr auto bottom_left_end = static_cast<unsigned>(0.95 * 0x10000);
    std::uint64_t from = 0;
    std::uint64_t to = 0;
    for (int draw = 0; draw * levels_a_draw < scale_; ++draw) {
      std::uint64_t bits = mix(stream_ + edge * draws_an_edge + draw);
      for (int level = 0; level < levels_a_draw; ++level, bits >>= 16) {
        const unsigned pick = bits & 0xffff;
        const int quadrant = (pick >= top_left_end) + (pick >= top_end) + (pick >= bottom_left_end);
        from = 2 * from + (quadrant >> 1);
        to = 2 * to + (quadrant & 1);
      }
    }
    return key_of(scramble(from), scramble(to));
  }

 private:
  /// Permutes the low `scale_` bits' values, so that a vertex's number says nothing of its degree.
  std::uint64_t scramble(std::uint64_t vertex) const {
    const std::uint64_t mask = (std::uint64_t{1} << scale_) - 1;
    for (const std::uint64_t offset : {stream_, stream_ >> 32}) {
      vertex = (vertex + offset) * 0x9e3779b1 & mask;
      vertex ^= vertex >> (scale_ + 1) / 2;
    }
    return vertex;
  }

  int scale_;
  std::uint64_t stream_;
};

}  // namespace

Graph rmat_graph(int scale, int edges_per_vertex, std::uint64_t seed, int threads) {
  if (scale < 1 || scale > max_scale) {
    throw InputError(fmt::format("an R-MAT scale is from 1 to {}, not {}", max_scale, scale));
  }
  if (edges_per_vertex < 1 || edges_per_vertex > max_edges_per_vertex) {
    throw InputError(fmt::format("an R-MAT graph has from 1 to {} edges a vertex, not {}",
                                 max_edges_per_vertex, edges_per_vertex));
  }
  const std::int64_t count = std::int64_t{edges_per_vertex} << scale;
  std::vector<std::uint64_t> keys(count);
  const std::int64_t parts = std::max(threads, 1);
  scfree::detail::parallel_for(parts, 1, threads, [&](Range one) {
    const Index part = one.begin;
    const RmatEdges edges(scale, seed);
    const std::int64_t end = count * (part + 1) / parts;
    for (std::int64_t edge = count * part / parts; edge < end; ++edge) keys[edge] = edges.key(edge);
  });
  Graph graph{.ids = std::vector<std::uint64_t>(std::size_t{1} << scale),
              .ends = ends_of(std::move(keys), threads)};
  std::iota(graph.ids.begin(), graph.ids.end(), std::uint64_t{0});
  return graph;
}

}  // namespace scfree::io
