// The separated transform of a tensor: r = Σ_μ weight(μ) s(μ) ×₁ h(μ,1) … ×_d h(μ,d).
#pragma once

#include <span>
#include <utility>

#include <scfree/batch.hpp>

#include "solvers/tensor/factors.hpp"
#include "solvers/tensor/term.hpp"

namespace scfree::tensor {

/// Transforms of one shape, as a kind of batched task.
class Transform {
 public:
  /// Throws `InputError` for a shape that makes no sense.
  Transform(Batcher& batcher, const Shape& shape);

  /// Submits a transform. `tensors` has one or more, end to end. On CPU threads,
  /// `choose_terms(std::span<Term>)` lists the terms, and `use_result(std::span<const double>)`
  /// gets r. The terms of one tensor and corner are quickest if they are adjacent.
  template <class ChooseTerms, class UseResult>
  void submit(const Shared<double>& tensors, const Factors& factors, ChooseTerms choose_terms,
              UseResult use_result) const {
    kind_.submit(
        [choose = std::move(choose_terms),
         bounds = bounds_of(tensors, factors)](auto terms) mutable {
          choose(terms);
          bounds.check(terms);
        },
        [use = std::move(use_result)](auto result, auto /*workspace*/) mutable { use(result); },
        tensors, factors.table());
  }

 private:
  /// What a task's terms may name.
  struct Bounds {
    void check(std::span<const Term> terms) const;

    int tensors;
    int corners;
    int factors;
    int max_rank;
  };

  Bounds bounds_of(const Shared<double>& tensors, const Factors& factors) const;

  Shape shape_;
  TaskKind<In<Term>, Table<double>, Table<double>, Out<double>, Out<double>> kind_;
};

}  // namespace scfree::tensor
