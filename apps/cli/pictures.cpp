#include "cli/pictures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/layout.hpp"
#include "plot/clusters.hpp"
#include "plot/scree.hpp"
#include "solvers/kmeans/kmeans.hpp"

namespace scfree::cli {
namespace {

/// The two directions that a picture shows.
struct Plane {
  std::vector<double> origin;
  std::array<std::vector<double>, 2> axes;
  std::array<std::string, 2> labels;

  plot::Point place(std::span<const double> point) const {
    plot::Point placed;
    for (std::size_t j = 0; j < origin.size(); ++j) {
      placed.x += (point[j] - origin[j]) * axes[0][j];
      placed.y += (point[j] - origin[j]) * axes[1][j];
    }
    return placed;
  }

  /// Of a whole matrix, or of its diagonal.
  plot::Covariance spread(std::span<const double> covariance) const {
    const std::size_t width = origin.size();
    const bool full = covariance.size() > width;
    plot::Covariance placed;
    for (std::size_t n = 0; n < covariance.size(); ++n) {
      const std::size_t i = full ? n / width : n;
      const std::size_t j = n % width;
      placed.xx += axes[0][i] * covariance[n] * axes[0][j];
      placed.xy += axes[0][i] * covariance[n] * axes[1][j];
      placed.yy += axes[1][i] * covariance[n] * axes[1][j];
    }
    return placed;
  }
};

/// That of the first two components, or of the only one.
Plane principal_plane(const pca::Analysis& analysis) {
  const std::size_t width = analysis.mean.size();
  const std::vector<double> zeros(width);
  Plane plane{analysis.mean, {zeros, zeros}, {}};
  for (std::size_t i = 0; i < std::min<std::size_t>(analysis.eigenvalues.size(), 2); ++i) {
    for (std::size_t j = 0; j < width; ++j)
      plane.axes.at(i)[j] = analysis.components[i * width + j] / analysis.deviations[j];
    plane.labels.at(i) = fmt::format("principal component {} ({:.1f}% of the variance)", i + 1,
                                     100 * analysis.explained_ratio[i]);
  }
  return plane;
}

std::string draw_sample(const Sample& sample, std::string_view result, const Plane& plane,
                        std::vector<plot::Cluster> clusters) {
  const Index rows = std::ssize(sample.values) / sample.shape.width();
  const std::string shown =
      rows < sample.shape.rows ? fmt::format("; {} shown", counted(rows, "row")) : "";
  return plot::draw_clusters({sample.title,
                              fmt::format("{} of {}{}", result, sample.shape.describe(), shown),
                              plane.labels[0], plane.labels[1], std::move(clusters)});
}

/// A sample on a runtime of its own, whose work is no part of the report.
class Canvas {
 public:
  explicit Canvas(const Sample& sample)
      : sample_(&sample), points_(runtime_, std::ssize(sample.values) / width(), width()) {
    std::ranges::copy(sample.values, points_.write().begin());
    choose_plane();
  }

  Runtime& runtime() { return runtime_; }
  const Array<double>& points() const { return points_; }
  const Plane& plane() const { return plane_; }
  Index width() const { return sample_->shape.width(); }

  /// Puts each point in the cluster of its label.
  std::string draw(std::string_view result, std::vector<plot::Cluster> clusters,
                   const Array<int>& labels) const {
    const std::vector<int> label = labels.gather();
    for (Index row = 0; row < points_.rows(); ++row)
      clusters[label[row]].points.push_back(plane_.place(points_.read({row, row + 1})));
    return draw_sample(*sample_, result, plane_, std::move(clusters));
  }

 private:
  /// Beyond this many columns the components take too long, and the first two columns are shown.
  static constexpr Index widest_analysed = 1024;

  void choose_plane() {
    const std::vector<double> zeros(width());
    plane_ = {zeros, {zeros, zeros}, {}};
    if (width() <= 2 || width() > widest_analysed || points_.rows() < 2) {
      for (Index i = 0; i < std::min<Index>(width(), 2); ++i) {
        plane_.axes.at(i)[i] = 1;
        plane_.labels.at(i) = sample_->shape.names[i];
      }
      return;
    }
    plane_ = principal_plane(pca::analyse(runtime_, points_, {.components = 2}));
  }

  const Sample* sample_;
  Runtime runtime_{{.device = Path::cpu, .cpu_threads = 1, .cluster = Cluster::alone()}};
  Array<double> points_;
  Plane plane_;
};

}  // namespace

std::string draw_clustering(const Sample& sample, const std::vector<double>& centres,
                            std::span<const Index> sizes) {
  Canvas canvas(sample);
  std::vector<plot::Cluster> clusters(sizes.size());
  for (std::size_t c = 0; c < sizes.size(); ++c) {
    clusters[c].caption = fmt::format("{}: {}", c, counted(sizes[c], "row"));
    clusters[c].centre = canvas.plane().place(std::span(centres).subspan(c * canvas.width()));
  }
  return canvas.draw(counted(std::ssize(sizes), "cluster"), std::move(clusters),
                     kmeans::label(canvas.runtime(), canvas.points(), centres));
}

std::string draw_mixture(const Sample& sample, const em::Mixture& mixture) {
  Canvas canvas(sample);
  const std::size_t values = mixture.covariances.size() / mixture.weights.size();
  std::vector<plot::Cluster> clusters(mixture.weights.size());
  for (std::size_t c = 0; c < clusters.size(); ++c) {
    clusters[c].caption = fmt::format("{}: weight {:.3g}", c, mixture.weights[c]);
    clusters[c].centre = canvas.plane().place(std::span(mixture.means).subspan(c * canvas.width()));
    clusters[c].spread =
        canvas.plane().spread(std::span(mixture.covariances).subspan(c * values, values));
  }
  return canvas.draw(counted(mixture.components(), "Gaussian"), std::move(clusters),
                     em::label(canvas.runtime(), canvas.points(), mixture));
}

std::string draw_scores(const Sample& sample, const pca::Analysis& analysis) {
  const Plane plane = principal_plane(analysis);
  plot::Cluster all;
  all.caption = counted(sample.shape.rows, "row");
  for (std::span rest(sample.values); !rest.empty(); rest = rest.subspan(sample.shape.width()))
    all.points.push_back(plane.place(rest));
  return draw_sample(sample, "scores", plane, {std::move(all)});
}

std::string draw_analysis(const std::string& title, const TableShape& shape,
                          const pca::Analysis& analysis) {
  const std::string components = counted(std::ssize(analysis.eigenvalues), "principal component");
  return plot::draw_scree(
      {title, fmt::format("{} of {}", components, shape.describe()), analysis.explained_ratio});
}

}  // namespace scfree::cli
