#include <scfree/detail/untyped_mesh.hpp>

#include "base/clock.hpp"
#include "patterns/mesh/planned_mesh.hpp"
#include "patterns/particles/particle_mesh.hpp"

namespace scfree::detail {

UntypedMesh::UntypedMesh(Runtime& runtime, Index nodes, int arity, Indices ends,
                         const MeshOptions& options)
    : machine_(RuntimeAccess::machine(runtime)) {
  const Machine::LoopTurn turn(*machine_);
  const double start = now();
  std::shared_ptr<MeshState> state;
  const auto make = [&] {
    state = std::make_shared<PlannedMesh>(*machine_, nodes,
                                          plan_mesh(*machine_, nodes, arity, ends, options));
  };
  machine_->history().run([&] { machine_->ranks().together(make); });
  state_ = lend(machine_, machine_->history(), state);
  machine_->trace().add_step("plan the mesh", start, nodes);
}

UntypedMesh::UntypedMesh(Runtime& runtime, Index nodes)
    : machine_(RuntimeAccess::machine(runtime)) {
  const Machine::LoopTurn turn(*machine_);
  std::shared_ptr<MeshState> state;
  const auto make = [&] {
    check_node_count(nodes);
    state = std::make_shared<ParticleMesh>(*machine_, nodes);
  };
  machine_->history().run([&] { machine_->ranks().together(make, signature_of({nodes})); });
  state_ = lend(machine_, machine_->history(), state);
}

Index UntypedMesh::count(Location location) const { return state_->count(location); }

void UntypedMesh::connect(const UntypedMeshArray& position, double radius,
                          const std::array<double, 3>& box) const {
  const Machine::LoopTurn turn(*machine_);
  MeshValues& values = position.values();
  auto* particles = dynamic_cast<ParticleMesh*>(state_.get());
  if (particles == nullptr || &values.mesh() != particles)
    throw InputError("the positions to connect particles by are an array of another mesh");
  const std::function<void()> call = [particles, &values, radius, box] {
    particles->connect(values, radius, box);
  };
  RecoveryLog& history = machine_->history();
  history.run([&] {
    const std::vector<DataUse> uses = particles->kept_for({{&values, Change::none}});
    history.save(uses);
    call();
    constexpr Index entry_bytes = 256;
    if (history.is_recording()) history.log(uses, {call, entry_bytes});
  });
}

UntypedMeshArray::UntypedMeshArray(const UntypedMesh& mesh, Location location, int columns,
                                   std::size_t value_bytes)
    : mesh_(mesh) {
  MeshState& state = mesh.state();
  Machine& machine = state.machine();
  const Machine::LoopTurn turn(machine);
  machine.history().run([&] {
    std::shared_ptr<MeshValues> values;
    const auto make = [&] {
      state.numbers(location);
      // A recovery log may keep the values for longer than the user does, and they need their mesh.
      values = {new MeshValues(state, location, columns, value_bytes),
                [owner = state.shared_from_this()](const MeshValues* ended) { delete ended; }};
    };
    machine.ranks().together(
        make, signature_of({state.count(location), columns, static_cast<Index>(value_bytes)}));
    values_ = lend(mesh.machine_, machine.history(), values);
  });
}

MeshValues& UntypedMeshArray::values() const {
  if (!values_) throw InputError("this array was moved from");
  return *values_;
}

void UntypedMeshArray::assign(const void* values, Index value_count) {
  MeshValues& array = this->values();
  MeshState& mesh = array.mesh();
  const Machine::LoopTurn turn(mesh.machine());
  mesh.machine().history().assign(
      mesh.kept_for({{&array, Change::whole}}),
      std::span(static_cast<const std::byte*>(values), value_count * array.value_bytes()),
      [&array, value_count](const std::byte* bytes) { array.assign(bytes, value_count); });
}

void UntypedMeshArray::gather(const std::function<void*(Index)>& allocate) const {
  Machine& machine = values().mesh().machine();
  const Machine::LoopTurn turn(machine);
  machine.history().run([&] { values().gather(allocate); });
}

}  // namespace scfree::detail
