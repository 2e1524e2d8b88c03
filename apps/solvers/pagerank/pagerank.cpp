#include "solvers/pagerank/pagerank.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include <scfree/error.hpp>
#include <scfree/mesh_loops.hpp>

namespace scfree::pagerank {

SCFREE_LANE_FUNCTION(follow_links, (Ends<real> share, Into<real> inflow),
                     { inflow[0] += share[0][0]; });

SCFREE_LANE_FUNCTION(follow_weighted_links,
                     (Ends<real> share, In<real> fraction, Into<real> inflow),
                     { inflow[0] += fraction[0] * share[0][0]; });

SCFREE_FUNCTION(update_ranks,
                (In<int> out_degree, InOut<real> inflow, InOut<real> rank, Out<real> share,
                 real base, real damping, Sum<real> dangling, Sum<real> change),
                {
                  const real updated = base + damping * inflow[0];
                  emit(change, 0, abs(updated - rank[0]));
                  emit(dangling, 0, select(out_degree[0] == 0, updated, (real)0));
                  rank[0] = updated;
                  share[0] = updated / (real)max(out_degree[0], 1);
                  inflow[0] = 0;
                });

namespace {

std::vector<int> out_degrees(Index vertices, std::span<const int> ends) {
  std::vector<int> degrees(vertices);
  for (std::size_t from = 0; from < ends.size(); from += 2) ++degrees[ends[from]];
  return degrees;
}

/// Each edge's weight over that of all the edges from its source. Sets `has_outflow` to 1 for the
/// vertices at which that sum is above 0.
template <class T>
std::vector<T> fractions(std::span<const int> ends, std::span<const double> weights,
                         std::vector<int>& has_outflow) {
  if (2 * weights.size() != ends.size()) {
    throw InputError(
        fmt::format("there are {} weights for {} edges", weights.size(), ends.size() / 2));
  }
  // In units of a vertex's greatest weight, its sum can neither overflow nor vanish.
  std::vector<double> greatest(has_outflow.size());
  for (std::size_t edge = 0; edge < weights.size(); ++edge) {
    if (!std::isfinite(weights[edge]) || weights[edge] < 0) {
      throw InputError(fmt::format("edge {} has the weight {}; each must be finite and at least 0",
                                   edge, weights[edge]));
    }
    greatest[ends[2 * edge]] = std::max(greatest[ends[2 * edge]], weights[edge]);
  }
  std::vector<double> sums(has_outflow.size());
  for (std::size_t edge = 0; edge < weights.size(); ++edge) {
    if (weights[edge] > 0) sums[ends[2 * edge]] += weights[edge] / greatest[ends[2 * edge]];
  }
  std::vector<T> parts(weights.size());
  for (std::size_t edge = 0; edge < weights.size(); ++edge) {
    const int from = ends[2 * edge];
    if (weights[edge] == 0) continue;
    parts[edge] = static_cast<T>(weights[edge] / greatest[from] / sums[from]);
    has_outflow[from] = 1;
  }
  return parts;
}

}  // namespace

/// An iteration is so cheap that METIS would take as long as thousands, whatever the graph.
template <class T>
Ranking<T>::Ranking(Runtime& runtime, Index vertices, std::span<const int> ends,
                    std::span<const double> weights)
    : graph_(runtime, vertices, ends, {.directed = true, .partition = Partition::degree}),
      out_degree_(graph_),
      rank_(graph_),
      share_(graph_),
      inflow_(graph_) {
  if (vertices == 0) throw InputError("the graph has no vertices");
  if (weights.empty()) {
    out_degree_.assign(out_degrees(vertices, ends));
  } else {
    std::vector<int> has_outflow(vertices);
    fraction_.emplace(graph_, fractions<T>(ends, weights, has_outflow));
    out_degree_.assign(has_outflow);
  }
  update(0);
}

template <class T>
double Ranking<T>::update(double damping) {
  const double base = (1 - damping + damping * dangling_) / static_cast<double>(graph_.nodes());
  double change = 0;
  dangling_ = 0;
  over_nodes(graph_, update_ranks, out_degree_, inflow_, rank_, share_, base, damping, dangling_,
             change);
  return change;
}

template <class T>
Progress Ranking<T>::iterate(const Settings& settings) {
  if (!(settings.damping >= 0 && settings.damping <= 1))
    throw InputError(fmt::format("the damping must be from 0 to 1, not {}", settings.damping));
  Progress progress;
  while (progress.iterations < settings.iterations && !progress.converged) {
    if (fraction_) {
      over_edges(graph_, follow_weighted_links, share_, *fraction_, inflow_);
    } else {
      over_edges(graph_, follow_links, share_, inflow_);
    }
    progress.change = update(settings.damping);
    progress.converged = settings.tolerance && progress.change <= *settings.tolerance;
    ++progress.iterations;
    if (settings.on_progress) settings.on_progress(progress);
  }
  return progress;
}

template class Ranking<float>;
template class Ranking<double>;

}  // namespace scfree::pagerank
