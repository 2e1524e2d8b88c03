#include "solvers/euler/seams.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace scfree::euler {
namespace {

/// Faces look at each other if the cosine between their normals is below this.
constexpr double facing_cosine = -0.9;

struct Bounds {
  Vector low;
  Vector high;

  void include(const Vector& point) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], point[axis]);
      high[axis] = std::max(high[axis], point[axis]);
    }
  }

  bool meets(const Bounds& other) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (high[axis] < other.low[axis] || other.high[axis] < low[axis]) return false;
    }
    return true;
  }
};

Vector centre_of(const io::CellMesh& mesh, const Face& face) {
  Vector sum{};
  for (int place = 0; place < face.size; ++place) sum = sum + point_of(mesh, face.corners[place]);
  return 1.0 / face.size * sum;
}

/// The space near a face: between two planes along it, and one through each of its sides. Bounds
/// alone would take in many neighbours of a thin face that lies aslant.
class Surroundings {
 public:
  Surroundings(const io::CellMesh& mesh, const BoundaryFace& face)
      : centre_(centre_of(mesh, face.points)) {
    add_plane(face.area, {});
    add_plane(-1 * face.area, {});
    for (int place = 0; place < face.points.size; ++place) {
      const Vector corner = point_of(mesh, face.points.corners[place]) - centre_;
      const Vector side = point_of(mesh, face.points.after(place)) - centre_ - corner;
      const Vector across = face.points.size == 2 ? side : cross(face.area, side);
      add_plane(dot(across, corner) < 0 ? -1 * across : across, corner);
      bounds_.include(corner);
    }
  }

  const Vector& centre() const { return centre_; }

  /// False if all of `bounds` is more than `reach` outside it.
  bool may_meet(const Bounds& bounds, double reach) const {
    const Vector low = bounds.low - centre_;
    const Vector high = bounds.high - centre_;
    const Vector margin{reach, reach, reach};
    if (!bounds_.meets({low - margin, high + margin})) return false;
    return std::all_of(planes_.begin(), planes_.begin() + plane_count_, [&](const Plane& plane) {
      double least = 0;
      for (int axis = 0; axis < 3; ++axis) {
        least += std::min(plane.outward[axis] * low[axis], plane.outward[axis] * high[axis]);
      }
      const double beyond = least - plane.offset;
      return beyond <= 0 || beyond * beyond <= reach * reach * dot(plane.outward, plane.outward);
    });
  }

 private:
  struct Plane {
    Vector outward;
    double offset;
  };

  void add_plane(const Vector& outward, const Vector& point) {
    planes_[plane_count_++] = {outward, dot(outward, point)};
  }

  Vector centre_;  // The origin of the rest.
  Bounds bounds_{};
  std::array<Plane, 6> planes_{};
  int plane_count_ = 0;
};

struct FaceCentre {
  Vector position;
  int face;
};

/// A k-d tree. Node n has the children 2n + 1 and 2n + 2, which each have half of its centres.
class CentreTree {
 public:
  explicit CentreTree(std::vector<FaceCentre> centres) : centres_(std::move(centres)) {
    if (!centres_.empty()) split(0, centres_);
  }

  /// Calls `visit` for every centre within `reach` of `around`.
  template <class Visit>
  void search(const Surroundings& around, double reach, const Visit& visit) const {
    if (!centres_.empty()) search(0, centres_, around, reach, visit);
  }

 private:
  static constexpr std::size_t leaf_size = 8;

  void split(std::size_t node, std::span<FaceCentre> centres) {
    Bounds bounds{centres[0].position, centres[0].position};
    for (const FaceCentre& centre : centres) bounds.include(centre.position);
    if (node >= bounds_.size()) bounds_.resize(node + 1);
    bounds_[node] = bounds;
    if (centres.size() <= leaf_size) return;
    const Vector extent = bounds.high - bounds.low;
    const auto axis = std::ranges::max_element(extent) - extent.begin();
    const std::size_t half = centres.size() / 2;
    std::ranges::nth_element(centres, centres.begin() + std::ssize(centres) / 2, {},
                             [axis](const FaceCentre& centre) { return centre.position[axis]; });
    split(2 * node + 1, centres.first(half));
    split(2 * node + 2, centres.subspan(half));
  }

  template <class Visit>
  void search(std::size_t node, std::span<const FaceCentre> centres, const Surroundings& around,
              double reach, const Visit& visit) const {
    if (!around.may_meet(bounds_[node], reach)) return;
    if (centres.size() > leaf_size) {
      search(2 * node + 1, centres.first(centres.size() / 2), around, reach, visit);
      search(2 * node + 2, centres.subspan(centres.size() / 2), around, reach, visit);
      return;
    }
    for (const FaceCentre& centre : centres) {
      if (around.may_meet({centre.position, centre.position}, reach)) visit(centre);
    }
  }

  std::vector<FaceCentre> centres_;
  std::vector<Bounds> bounds_;
};

bool lies_on(const FaceCentre& centre, const BoundaryFace& face, const Surroundings& around,
             const BoundaryFace& other) {
  const double reach = std::min(face.reach, other.reach);
  if (length_of(centre.position - around.centre()) <= reach) return true;
  return dot(face.area, other.area) <
             facing_cosine * length_of(face.area) * length_of(other.area) &&
         around.may_meet({centre.position, centre.position}, reach);
}

}  // namespace

std::vector<Contact> find_contacts(const io::CellMesh& mesh,
                                   std::span<const BoundaryFace> boundary) {
  std::vector<FaceCentre> centres;
  for (int face = 0; face < std::ssize(boundary); ++face) {
    if (!boundary[face].is_wall) centres.push_back({centre_of(mesh, boundary[face].points), face});
  }
  const CentreTree tree(std::move(centres));
  std::vector<Contact> contacts;
  std::vector<bool> has_contact(boundary.size());
  for (int other = 0; other < std::ssize(boundary); ++other) {
    const Surroundings around(mesh, boundary[other]);
    tree.search(around, boundary[other].reach, [&](const FaceCentre& centre) {
      if (centre.face == other || has_contact[centre.face]) return;
      if (!lies_on(centre, boundary[centre.face], around, boundary[other])) return;
      has_contact[centre.face] = true;
      contacts.push_back({centre.face, other});
    });
  }
  std::ranges::sort(contacts, {}, &Contact::far_field);
  return contacts;
}

std::vector<int> twin_points(const io::CellMesh& mesh, const BoundaryFace& face,
                             const BoundaryFace& other) {
  if (face.points.size != other.points.size) return {};
  const std::span others = std::span(other.points.corners).first(other.points.size);
  std::vector<int> twins;
  for (int place = 0; place < face.points.size; ++place) {
    const Vector corner = point_of(mesh, face.points.corners[place]);
    const auto twin = std::ranges::find_if(others, [&](int point) {
      return length_of(point_of(mesh, point) - corner) <= std::min(face.reach, other.reach);
    });
    if (twin == others.end()) return {};
    twins.push_back(*twin);
  }
  return twins;
}

}  // namespace scfree::euler
