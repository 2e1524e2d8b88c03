#include "solvers/euler/section.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "solvers/euler/cell_geometry.hpp"

namespace scfree::euler {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr Interval nothing{infinity, -infinity};
/// What is shown on each side of the walls, in their lengths.
constexpr double surroundings = 0.6;

/// A place in the plane, and last the value there.
using Sample = Vector;
using Box = std::array<Interval, 3>;

void include(Box& box, const Vector& point) {
  for (int d = 0; d < 3; ++d) {
    box[d] = {std::min(box[d].low, point[d]), std::max(box[d].high, point[d])};
  }
}

/// Cuts faces with the plane of a section. In 2-D they lie in it already.
class Cutter {
 public:
  Cutter(const io::CellMesh& mesh, std::span<const double> values, const Section& section)
      : mesh_(mesh), values_(values), up_(section.up), level_(section.level) {}

  /// Appends the two ends of each line that the plane and `face`, of `points`, have in common.
  void cut(const Face& face, std::span<const int> points, std::vector<Sample>& ends) const {
    // A warped face may be cut twice. Starting in front of the plane pairs its four ends in the
    // same way for the cells on both sides.
    const int first = mesh_.dimensions == 3 && depth(points[face.corners[0]]) <= 0 ? 1 : 0;
    for (int i = 0; i < face.size; ++i) {
      const int place = (first + i) % face.size;
      const int from = points[face.corners[place]];
      const int to = points[face.after(place)];
      if (mesh_.dimensions == 2) {
        ends.push_back(sample_at(from));
      } else if ((depth(from) > 0) != (depth(to) > 0)) {
        const double share = depth(from) / (depth(from) - depth(to));
        ends.push_back(sample_at(from) + share * (sample_at(to) - sample_at(from)));
      }
    }
  }

 private:
  double depth(int point) const { return point_of(mesh_, point)[3 - up_] - level_; }
  Sample sample_at(int point) const {
    const Vector place = point_of(mesh_, point);
    return {place[0], place[up_], values_[point]};
  }

  const io::CellMesh& mesh_;
  std::span<const double> values_;
  int up_;
  double level_;
};

using Parts = std::vector<const io::Cells*>;

Box box_around(const io::CellMesh& mesh, const Parts& parts) {
  Box box{nothing, nothing, nothing};
  for (const io::Cells* part : parts) {
    for (const int point : part->corners) include(box, point_of(mesh, point));
  }
  return box;
}

void choose_plane(const io::CellMesh& mesh, const Box& whole, const Parts& walls,
                  Section& section) {
  if (mesh.dimensions == 2) return;
  section.up = whole[2].length() < whole[1].length() / 2 ? 1 : 2;
  const int axis = 3 - section.up;
  const Interval span = box_around(mesh, walls)[axis];
  section.level = (span.length() > 0 ? span : whole[axis]).middle();
}

void choose_window(const Cutter& cutter, const Box& whole, const Parts& walls, Section& section) {
  std::vector<Sample> ends;
  for (const io::Cells* wall : walls) {
    for_each_cell(*wall, [&](io::Shape shape, std::span<const int> points) {
      cutter.cut({io::corner_count(shape), {0, 1, 2, 3}}, points, ends);
    });
  }
  Box body{nothing, nothing, nothing};
  for (const Sample& end : ends) include(body, end);
  const double margin = surroundings * std::max(body[0].length(), body[1].length());
  const auto window = [&](const Interval& wall, const Interval& all) -> Interval {
    if (!(margin > 0)) return all;
    // A window that would leave out only a strip shows that too.
    return {wall.low - 2 * margin < all.low ? all.low : wall.low - margin,
            wall.high + 2 * margin > all.high ? all.high : wall.high + margin};
  };
  section.across = window(body[0], whole[0]);
  section.upward = window(body[1], whole[section.up]);

  const double pixel =
      std::max(section.across.length(), section.upward.length()) / max_section_pixels;
  // A long, thin window is drawn stretched, and so keeps some pixels across it.
  const auto pixels = [&](const Interval& side) {
    return std::max<int>(max_section_pixels / 5, std::lround(side.length() / pixel));
  };
  section.columns = pixels(section.across);
  section.rows = pixels(section.upward);
}

/// The corners are in pixels, whose middles are at whole numbers.
void paint_triangle(const Sample& a, const Sample& b, const Sample& c, Section& section) {
  constexpr double slack = 1e-9;  // A pixel on a shared side is in at least one of the triangles.
  const auto pixels = [&](int d, int count) {
    const auto [low, high] = std::minmax({a[d], b[d], c[d]});
    return Range{static_cast<Index>(std::clamp<double>(std::ceil(low - slack), 0, count)),
                 static_cast<Index>(std::clamp<double>(std::floor(high + slack) + 1, 0, count))};
  };
  const Range columns = pixels(0, section.columns);
  const Range rows = pixels(1, section.rows);
  const double area = cross(b - a, c - a)[2];
  if (std::abs(area) < slack) return;
  for (Index row = rows.begin; row < rows.end; ++row) {
    for (Index column = columns.begin; column < columns.end; ++column) {
      const Vector offset = Vector{static_cast<double>(column), static_cast<double>(row), 0} - a;
      const double to_b = cross(offset, c - a)[2] / area;
      const double to_c = cross(b - a, offset)[2] / area;
      if (to_b < -slack || to_c < -slack || to_b + to_c > 1 + slack) continue;
      section.samples[row * section.columns + column] =
          a[2] + to_b * (b[2] - a[2]) + to_c * (c[2] - a[2]);
    }
  }
}

/// Paints the polygon whose sides have these `ends`, as a fan round its middle.
void paint_polygon(std::span<Sample> ends, Section& section) {
  Sample middle{};
  for (Sample& end : ends) {
    end[0] = (end[0] - section.across.low) / section.across.length() * section.columns - 0.5;
    end[1] = (section.upward.high - end[1]) / section.upward.length() * section.rows - 0.5;
    middle = middle + 1.0 / ends.size() * end;
  }
  for (std::size_t i = 0; i < ends.size(); i += 2) {
    paint_triangle(middle, ends[i], ends[i + 1], section);
  }
}

}  // namespace

Section sample_section(const io::CellMesh& mesh, std::span<const double> values,
                       std::span<const std::string> walls) {
  Parts wall_faces;
  for (const io::Marker& marker : mesh.markers) {
    if (std::ranges::find(walls, marker.name) != walls.end()) wall_faces.push_back(&marker.faces);
  }
  const Box whole = box_around(mesh, {&mesh.cells});
  Section section;
  choose_plane(mesh, whole, wall_faces, section);
  const Cutter cutter(mesh, values, section);
  choose_window(cutter, whole, wall_faces, section);

  section.samples.assign(section.rows * section.columns, std::numeric_limits<double>::quiet_NaN());
  std::vector<Sample> ends;
  for_each_cell(mesh.cells, [&](io::Shape shape, std::span<const int> points) {
    ends.clear();
    for (const Face& face : faces_of(shape)) cutter.cut(face, points, ends);
    paint_polygon(ends, section);
  });
  return section;
}

}  // namespace scfree::euler
