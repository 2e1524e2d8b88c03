#include "solvers/euler/time_stepper.hpp"

#include <array>
#include <cmath>

#include <scfree/mesh_loops.hpp>

#include "solvers/algebra/elementary.hpp"
#include "solvers/euler/cell_geometry.hpp"
#include "solvers/euler/stage.hpp"

namespace scfree::euler {
namespace {

/// The loops measure in powers of two near the mesh's size, so that floats can hold the square of
/// an area whatever the file's unit of length.
struct Units {
  explicit Units(const Dual& dual) {
    const int exponent = std::ilogb(dual.volume) / dual.dimensions;
    area = std::ldexp(1.0, exponent * (dual.dimensions - 1));
    volume = std::ldexp(area, exponent);
  }

  double area;
  double volume;
};

/// Each edge, then each one reversed. A directed mesh keeps all of a node's edges in one list,
/// which leaves fewer lanes idle, and halves the code.
std::vector<int> directed_ends(const Dual& dual) {
  const std::size_t count = dual.ends.size();
  std::vector<int> ends(2 * count);
  for (std::size_t i = 0; i < count; ++i) ends[i] = ends[count + (i ^ 1)] = dual.ends[i];
  return ends;
}

template <class T>
std::vector<T> normal_rows(const Dual& dual, const Units& units) {
  const std::size_t count = dual.normals.size();
  std::vector<T> rows(2 * count);
  for (std::size_t i = 0; i < count; ++i) {
    rows[i] = dual.normals[i] / units.area;
    rows[count + i] = -rows[i];
  }
  return rows;
}

template <class T>
std::vector<T> shape_rows(const Dual& dual, const Units& units) {
  const int dimensions = dual.dimensions;
  const std::vector<double> sheltered = sheltered_areas(dual);
  std::vector<int> degrees(dual.node_count());
  for (const int end : dual.ends) ++degrees[end];

  std::vector<T> rows(dual.node_count() * stage::shape_columns(dimensions));
  for (Index node = 0; node < dual.node_count(); ++node) {
    if (dual.volumes[node] == 0) continue;
    T* const row = &rows[node * stage::shape_columns(dimensions)];
    const Vector wall = 1 / units.area * vector_at(dual.wall_areas, dimensions, node);
    const Vector far_field = 1 / units.area * vector_at(dual.far_field_areas, dimensions, node);
    row[stage::shape_inverse_volume] = units.volume / dual.volumes[node];
    row[stage::shape_inverse_degree] = 1.0 / degrees[node];
    row[stage::shape_unsheltered] = std::sqrt(dot(wall, wall)) +
                                    std::sqrt(dot(far_field, far_field)) -
                                    sheltered[node] / units.area;
    for (int d = 0; d < dimensions; ++d) {
      row[stage::shape_wall + d] = wall[d];
      row[stage::shape_wall + dimensions + d] = far_field[d];
    }
  }
  return rows;
}

struct FreeStream : algebra::Direction {
  explicit FreeStream(const Settings& settings)
      : Direction(algebra::direction_at(settings.degrees / 360)), mach(settings.mach) {}

  double mach;
};

template <class T>
std::vector<T> gas_rows(const Dual& dual, const FreeStream& stream) {
  std::vector<T> rows(dual.node_count() * stage::gas_columns(dual.dimensions));
  for (Index node = 0; node < dual.node_count(); ++node) {
    T* const row = &rows[node * stage::gas_columns(dual.dimensions)];
    row[stage::gas_pressure] = free_pressure;
    row[stage::gas_sound] = row[stage::gas_inverse_density] = 1;
    T* const carried = row + stage::gas_carried;
    carried[0] = 1;
    carried[1] = stream.mach * stream.cosine;
    carried[dual.dimensions] = stream.mach * stream.sine;
    carried[dual.dimensions + 1] = 1 / (heat_ratio - 1) + stream.mach * stream.mach / 2;
  }
  return rows;
}

template <class T>
Flow flow_of(const std::vector<T>& gas, int dimensions) {
  Flow flow;
  for (std::size_t first = 0; first < gas.size(); first += stage::gas_columns(dimensions)) {
    const T* const carried = &gas[first + stage::gas_carried];
    flow.density.push_back(carried[0]);
    for (int d = 0; d < dimensions; ++d) flow.velocity.push_back(carried[1 + d] / carried[0]);
    flow.pressure.push_back(gas[first + stage::gas_pressure]);
  }
  return flow;
}

template <class T, int Dimensions>
class TypedTimeStepper final : public TimeStepper {
 public:
  TypedTimeStepper(Runtime& runtime, const Dual& dual, const Settings& settings)
      : units_(dual),
        stream_(settings),
        min_second_weight_(settings.order == 1 ? first_order_weight : 0),
        mesh_(runtime, dual.node_count(), directed_ends(dual),
              {.coordinates = dual.points, .directed = true}),
        normals_(mesh_, normal_rows<T>(dual, units_)),
        shape_(mesh_, shape_rows<T>(dual, units_)),
        gas_(mesh_, gas_rows<T>(dual, stream_)),
        sums_(mesh_),
        start_(mesh_) {}

  StepTotals step() override {
    std::array<double, stage::total_keys> totals{};
    T imbalance = 0;
    for (std::size_t now = 0; now < stages.size(); ++now) {
      const std::size_t next = (now + 1) % stages.size();
      over_edges(mesh_, stage::add_edge, gas_, normals_, sums_, min_second_weight_, fourth_weight,
                 stages[now].renewal);
      over_nodes(mesh_, stage::update_node, shape_, gas_, sums_, start_, heat_ratio, max_loss,
                 sensor_renewal, stream_.mach * stream_.cosine, stream_.mach * stream_.sine,
                 stages[now].advance, 1 - stages[next].renewal, int{now == 0}, int{next == 0},
                 totals, imbalance);
    }
    const double forward = units_.area * totals[stage::total_forward_force];
    const double upward = units_.area * totals[stage::total_upward_force];
    return {.rate = std::sqrt(totals[stage::total_squared_rates]),
            .imbalance = imbalance,
            .drag = forward * stream_.cosine + upward * stream_.sine,
            .lift = upward * stream_.cosine - forward * stream_.sine};
  }

  Flow flow() const override { return flow_of(gas_.gather(), Dimensions); }

 private:
  Units units_;
  FreeStream stream_;
  double min_second_weight_;
  Mesh<2> mesh_;
  Edges<T, Dimensions> normals_;
  Nodes<T, stage::shape_columns(Dimensions)> shape_;
  Nodes<T, stage::gas_columns(Dimensions)> gas_;
  Nodes<T, stage::sums_columns(Dimensions)> sums_;
  Nodes<T, stage::start_columns(Dimensions)> start_;
};

template <class T>
std::unique_ptr<TimeStepper> plan_in(Runtime& runtime, const Dual& dual, const Settings& settings) {
  if (dual.dimensions == 2)
    return std::make_unique<TypedTimeStepper<T, 2>>(runtime, dual, settings);
  return std::make_unique<TypedTimeStepper<T, 3>>(runtime, dual, settings);
}

}  // namespace

std::unique_ptr<TimeStepper> plan_stepper(Runtime& runtime, const Dual& dual,
                                          const Settings& settings) {
  return settings.f32 ? plan_in<float>(runtime, dual, settings)
                      : plan_in<double>(runtime, dual, settings);
}

}  // namespace scfree::euler
