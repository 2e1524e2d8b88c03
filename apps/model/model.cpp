#include "model/model.hpp"

#include <functional>
#include <utility>

#include "solvers/algebra/elementary.hpp"
#include "solvers/kmeans/kmeans.hpp"

namespace scfree::model {
namespace {

/// Multiplies or divides each covariance by the scales of its two columns.
template <class Operation>
void rescale_covariances(em::Mixture& mixture, const Scaling& scaling, Operation operation) {
  const std::size_t width = scaling.scale.size();
  const bool full = mixture.covariance == em::Covariance::full;
  for (std::size_t i = 0; i < mixture.covariances.size(); ++i) {
    const double row_scale = scaling.scale[(full ? i / width : i) % width];
    mixture.covariances[i] =
        operation(mixture.covariances[i], row_scale * scaling.scale[i % width]);
  }
}

em::Mixture to_standard(em::Mixture mixture, const Scaling& scaling) {
  mixture.means = scaling.to_standard(std::move(mixture.means));
  rescale_covariances(mixture, scaling, std::divides{});
  return mixture;
}

}  // namespace

em::Fit to_original(em::Fit fit, const Scaling& scaling, Index rows) {
  fit.mixture.means = scaling.to_original(std::move(fit.mixture.means));
  rescale_covariances(fit.mixture, scaling, std::multiplies{});
  for (const double scale : scaling.scale)
    fit.log_likelihood -= static_cast<double>(rows) * algebra::logarithm(scale);
  return fit;
}

template <class T>
Array<int> label(Runtime& runtime, const Array<T>& points, const Model& model) {
  if (const auto* mixture = std::get_if<em::Mixture>(&model.fitted))
    return em::label(runtime, points,
                     model.scaling ? to_standard(*mixture, *model.scaling) : *mixture);
  std::vector<double> centres = std::get<Centres>(model.fitted).values;
  if (model.scaling) centres = model.scaling->to_standard(std::move(centres));
  return kmeans::label(runtime, points, std::vector<T>(centres.begin(), centres.end()));
}

template Array<int> label(Runtime&, const Array<float>&, const Model&);
template Array<int> label(Runtime&, const Array<double>&, const Model&);

}  // namespace scfree::model
