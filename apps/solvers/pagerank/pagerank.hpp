// PageRank by power iteration.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <scfree/mesh.hpp>
#include <scfree/runtime.hpp>

namespace scfree::pagerank {

struct Progress {
  Index iterations = 0;
  double change = 0;  ///< Of the ranks in the last iteration, in the L1 norm.
  bool converged = false;
};

struct Settings {
  double damping = 0.85;
  Index iterations = 100;  ///< With a tolerance, the most.
  std::optional<double> tolerance{};
  std::function<void(const Progress&)> on_progress{};
};

/// The ranks of a graph's vertices, which start at 1/n. What a vertex with no edge out has is
/// spread evenly. `T` is `float` or `double`. Everything here is collective.
template <class T>
class Ranking {
 public:
  /// `ends` has where each edge comes from and goes to. An edge that is repeated counts as often.
  /// With `weights`, one for each edge, a vertex divides its rank in proportion to them, and has no
  /// edge out if all of its own are 0. Throws `InputError` for one that is negative or not finite.
  Ranking(Runtime& runtime, Index vertices, std::span<const int> ends,
          std::span<const double> weights = {});

  /// Goes on from the present ranks.
  Progress iterate(const Settings& settings);
  std::vector<T> ranks() const { return rank_.gather(); }

 private:
  /// Returns the change.
  double update(double damping);

  Mesh<2> graph_;
  std::optional<Edges<T>>
      fraction_;           // With weights: the part of its source's rank that it carries.
  Nodes<int> out_degree_;  // With weights: 1 if any edge out carries something, else 0.
  Nodes<T> rank_;
  Nodes<T> share_;  // Its rank over its `out_degree_`.
  Nodes<T> inflow_;
  double dangling_ = 0;
};

}  // namespace scfree::pagerank
