#include "euler/seams.hpp"

#include <algorithm>
#include <cmath>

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

  /// Calls `visit` for every centre within `bounds`.
  template <class Visit>
  void search(const Bounds& bounds, const Visit& visit) const {
    if (!centres_.empty()) search(0, centres_, bounds, visit);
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
  void search(std::size_t node, std::span<const FaceCentre> centres, const Bounds& bounds,
              const Visit& visit) const {
    if (!bounds_[node].meets(bounds)) return;
    if (centres.size() > leaf_size) {
      search(2 * node + 1, centres.first(centres.size() / 2), bounds, visit);
      search(2 * node + 2, centres.subspan(centres.size() / 2), bounds, visit);
      return;
    }
    for (const FaceCentre& centre : centres) {
      if (bounds.meets({centre.position, centre.position})) visit(centre);
    }
  }

  std::vector<FaceCentre> centres_;
  std::vector<Bounds> bounds_;
};

Vector centre_of(const io::CellMesh& mesh, const Face& face) {
  Vector sum{};
  for (int place = 0; place < face.size; ++place) sum = sum + point_of(mesh, face.corners[place]);
  return 1.0 / face.size * sum;
}

Bounds reach_of(const io::CellMesh& mesh, const BoundaryFace& face) {
  const Vector first = point_of(mesh, face.points.corners[0]);
  Bounds bounds{first, first};
  for (int place = 1; place < face.points.size; ++place) {
    bounds.include(point_of(mesh, face.points.corners[place]));
  }
  const Vector margin{face.reach, face.reach, face.reach};
  return {bounds.low - margin, bounds.high + margin};
}

/// Whether `point` is within the sides of `face`, as seen along its normal.
bool is_over(const io::CellMesh& mesh, const Vector& point, const BoundaryFace& face,
             double slack) {
  const Vector centre = centre_of(mesh, face.points);
  for (int place = 0; place < face.points.size; ++place) {
    const Vector corner = point_of(mesh, face.points.corners[place]);
    const Vector side = point_of(mesh, face.points.after(place)) - corner;
    Vector inward = face.points.size == 2 ? side : cross(face.area, side);
    if (dot(inward, centre - corner) < 0) inward = -1 * inward;
    if (dot(inward, point - corner) < -slack * length_of(inward)) return false;
  }
  return true;
}

bool lies_on(const io::CellMesh& mesh, const Vector& centre, const BoundaryFace& face,
             const BoundaryFace& other) {
  const double reach = std::min(face.reach, other.reach);
  const Vector apart = centre - centre_of(mesh, other.points);
  if (length_of(apart) <= reach) return true;
  const double other_area = length_of(other.area);
  return dot(face.area, other.area) < facing_cosine * length_of(face.area) * other_area &&
         std::abs(dot(apart, other.area)) <= reach * other_area &&
         is_over(mesh, centre, other, reach);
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
    tree.search(reach_of(mesh, boundary[other]), [&](const FaceCentre& centre) {
      if (centre.face == other || has_contact[centre.face]) return;
      if (!lies_on(mesh, centre.position, boundary[centre.face], boundary[other])) return;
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
