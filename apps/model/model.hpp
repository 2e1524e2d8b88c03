// What k-means, EM or PCA has found, with all that is needed to apply it to other rows.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/scaling.hpp"
#include "solvers/em/em.hpp"
#include "solvers/pca/pca.hpp"

namespace scfree::model {

struct Centres {
  std::vector<double> values;  ///< Row by row.
};

struct Model {
  std::vector<std::string> columns;
  bool f32 = false;
  /// Of points that were standardized for k-means or EM. An analysis holds its own.
  std::optional<Scaling> scaling;
  /// In the columns' own units.
  std::variant<Centres, em::Mixture, pca::Analysis> fitted;
};

/// A fit to standardized points, as one to the points themselves.
em::Fit to_original(em::Fit fit, const Scaling& scaling, Index rows);

/// Each point's cluster, as a spread array, for a model that is no analysis. If it has a scaling,
/// the caller has standardized the points with that.
template <class T>
Array<int> label(Runtime& runtime, const Array<T>& points, const Model& model);

}  // namespace scfree::model
