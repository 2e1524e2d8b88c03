// The Coulomb operator in non-standard form.
#pragma once

#include <atomic>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "solvers/coulomb/convolution.hpp"
#include "solvers/coulomb/plan.hpp"
#include "solvers/coulomb/screen.hpp"
#include "solvers/tensor/transform.hpp"

namespace scfree::coulomb {

/// The operator is that of the root's children, plus for each deeper level what the next one adds:
/// its *detail*. A target needs the detail of all the boxes round it, whose jumps at their faces
/// cancel. So sources include the density's leaves and the boxes inside them.
///
/// Everything here is collective.
class Apply {
 public:
  /// `density` is in non-standard form, and like `space` must outlive this.
  Apply(const Space& space, const Tree& density, const Plan& plan, bool rank_reduction);

  /// The boxes that the density divides, and those on which its wavelets act.
  std::vector<Box> first_targets() const;
  /// The leaves below reconstructed `boxes` that do not resolve the potential.
  std::vector<Box> further_targets(const Tree& potential, const std::vector<Box>& boxes) const;

  /// Gives the nodes of `targets`, which have no values yet, their detail in filtered form. One
  /// that gets nothing stays empty.
  void run(Tree& potential, const std::vector<Box>& targets);

  /// On this rank.
  Index tasks() const { return tasks_; }
  Index applied_terms() const { return applied_terms_; }

 private:
  /// Where this rank adds up a target's detail.
  struct Sum {
    std::mutex mutex;
    Values node;
    bool is_target = false;
    bool above_target = false;
  };

  /// The sums at a level near a source.
  struct Near {
    std::vector<std::pair<Displacement, Sum*>> targets;
    int reach = 0;
    bool above_target = false;
  };

  /// Some tensors, and their terms for each target. Siblings have most targets in common, so one
  /// task takes the terms of them all, and makes one result for each target instead of eight.
  struct Bundle {
    Values tensors;
    std::unordered_map<Sum*, std::vector<tensor::Term>> terms;
  };

  int reach(const Box& box, std::span<const double> source) const;
  Near near(const Box& box, std::span<const double> source);
  void submit_nodes(std::span<const Box> siblings);
  /// `node` is in filtered form.
  void submit_leaves(const Box& box, Values node);
  void submit(Bundle bundle, const tensor::Transform& transform, const tensor::Factors& factors,
              bool with_scaling);
  void add(Sum& sum, std::span<const double> values, bool with_scaling) const;
  void gather(Tree& potential, const std::vector<Box>& targets);

  const Space& space_;
  const Tree& density_;
  Tolerances tolerances_;
  bool rank_reduction_;
  Convolution convolution_;
  tensor::Transform on_nodes_;
  tensor::Transform on_blocks_;
  std::unordered_map<Box, Sum, BoxHash> sums_;
  std::atomic<Index> tasks_ = 0;
  std::atomic<Index> applied_terms_ = 0;
};

}  // namespace scfree::coulomb
