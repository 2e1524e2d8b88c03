#include "pagerank/pagerank.hpp"

#include <fmt/core.h>

#include <scfree/error.hpp>
#include <scfree/mesh_loops.hpp>

namespace scfree::pagerank {

SCFREE_LANE_FUNCTION(follow_links, (Ends<real> share, Into<real> inflow),
                     { inflow[0] += share[0][0]; });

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

}  // namespace

/// An iteration is so cheap that METIS would take as long as thousands, whatever the graph.
template <class T>
Ranking<T>::Ranking(Runtime& runtime, Index vertices, std::span<const int> ends)
    : graph_(runtime, vertices, ends, {.directed = true, .partition = Partition::degree}),
      out_degree_(graph_, out_degrees(vertices, ends)),
      rank_(graph_),
      share_(graph_),
      inflow_(graph_) {
  if (vertices == 0) throw InputError("the graph has no vertices");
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
    over_edges(graph_, follow_links, share_, inflow_);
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
