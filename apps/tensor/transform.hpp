// The separated transform of a tensor: r = Σ_μ weight(μ) s ×₁ h(μ,1) … ×_d h(μ,d).
#pragma once

#include <span>
#include <utility>

#include <scfree/batch.hpp>

#include "tensor/factors.hpp"
#include "tensor/term.hpp"

namespace scfree::tensor {

/// Transforms of one shape, as a kind of batched task.
class Transform {
 public:
  /// Throws `InputError` for a shape that makes no sense.
  Transform(Batcher& batcher, const Shape& shape);

  /// Submits the transform of `tensor` by the factors of each of its `axes`. On CPU threads,
  /// `choose_terms(std::span<Term>)` lists the terms, and `use_result(std::span<const double>)`
  /// gets r.
  template <class ChooseTerms, class UseResult>
  void submit(const Shared<double>& tensor, std::span<const Factors* const> axes,
              ChooseTerms choose_terms, UseResult use_result) const {
    const int factors = check(tensor, axes);
    kind_.submit(
        [choose = std::move(choose_terms), factors, edge = shape_.edge](auto terms) mutable {
          choose(terms);
          check(terms, factors, edge);
        },
        [use = std::move(use_result)](auto result, auto /*workspace*/) mutable { use(result); },
        tensor, axes[0]->table(), axes[1]->table(), axes[2]->table(), axes.back()->table());
  }

 private:
  /// Returns how many factors every axis has.
  int check(const Shared<double>& tensor, std::span<const Factors* const> axes) const;
  static void check(std::span<const Term> terms, int factors, int edge);

  Shape shape_;
  TaskKind<In<Term>, Table<double>, Table<double>, Table<double>, Table<double>, Table<double>,
           Out<double>, Out<double>>
      kind_;
};

}  // namespace scfree::tensor
