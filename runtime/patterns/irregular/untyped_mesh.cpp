#include <scfree/detail/untyped_mesh.hpp>

#include "patterns/irregular/particles/particle_mesh.hpp"
#include "patterns/irregular/planned_mesh.hpp"
#include "schedule/clock.hpp"

namespace scfree::detail {

UntypedMesh::UntypedMesh(Runtime& runtime, Index nodes, int arity, Indices ends,
                         const MeshOptions& options) {
  const std::shared_ptr<Machine>& machine = RuntimeAccess::machine(runtime);
  const Machine::Turn turn(*machine);
  const double start = now();
  machine->ranks().together([&] {
    state_ = std::make_shared<PlannedMesh>(machine, nodes,
                                           plan_mesh(*machine, nodes, arity, ends, options));
  });
  machine->trace().add_step("plan the mesh", start, nodes);
}

UntypedMesh::UntypedMesh(Runtime& runtime, Index nodes) {
  const std::shared_ptr<Machine>& machine = RuntimeAccess::machine(runtime);
  const Machine::Turn turn(*machine);
  const auto make = [&] {
    check_node_count(nodes);
    state_ = std::make_shared<ParticleMesh>(machine, nodes);
  };
  machine->ranks().together(make, purpose_of({nodes}));
}

Index UntypedMesh::count(Location location) const { return state_->count(location); }

void UntypedMesh::connect(const UntypedMeshArray& position, double radius,
                          const std::array<double, 3>& box) const {
  const Machine::Turn turn(state_->machine());
  state_->machine().ranks().together([&] {
    auto* particles = dynamic_cast<ParticleMesh*>(state_.get());
    if (particles == nullptr || &position.mesh() != particles)
      throw InputError("the positions to connect particles by are an array of another mesh");
    particles->connect(position.values(), radius, box);
  });
}

UntypedMeshArray::UntypedMeshArray(const UntypedMesh& mesh, Location location, int columns,
                                   std::size_t value_bytes)
    : mesh_(mesh) {
  MeshState& state = mesh.state();
  const Machine::Turn turn(state.machine());
  const auto make = [&] {
    state.numbers(location);
    values_ = std::make_unique<MeshValues>(state, location, columns, value_bytes);
  };
  state.machine().ranks().together(
      make, purpose_of({state.count(location), columns, static_cast<Index>(value_bytes)}));
}

UntypedMeshArray::UntypedMeshArray(UntypedMeshArray&& other) noexcept = default;

UntypedMeshArray& UntypedMeshArray::operator=(UntypedMeshArray&& other) noexcept {
  values_ = std::move(other.values_);  // The old values go while their mesh still stands.
  mesh_ = other.mesh_;
  return *this;
}

UntypedMeshArray::~UntypedMeshArray() = default;

MeshValues& UntypedMeshArray::values() const {
  if (!values_) throw InputError("this array was moved from");
  return *values_;
}

void UntypedMeshArray::assign(const void* values, Index value_count) {
  const Machine::Turn turn(mesh().machine());
  this->values().assign(values, value_count);
}

void UntypedMeshArray::gather(const std::function<void*(Index)>& allocate) const {
  const Machine::Turn turn(mesh().machine());
  values().gather(allocate);
}

}  // namespace scfree::detail
