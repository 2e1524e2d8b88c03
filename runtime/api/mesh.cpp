#include <scfree/detail/untyped_mesh.hpp>

#include "base/clock.hpp"
#include "engine/executor.hpp"
#include "patterns/mesh/planned_mesh.hpp"
#include "patterns/particles/particle_mesh.hpp"

namespace scfree::detail {

UntypedMesh::UntypedMesh(Runtime& runtime, Index nodes, int arity, Indices ends,
                         const MeshOptions& options)
    : context_(RuntimeAccess::context(runtime)) {
  const auto lock = context_->lock_for_loop();
  const double start = now();
  std::shared_ptr<MeshState> state;
  const auto make = [&] {
    state = std::make_shared<PlannedMesh>(*context_, nodes,
                                          plan_mesh(*context_, nodes, arity, ends, options));
  };
  context_->recovery.shared.run([&] { context_->ranks.together(make); });
  state_ = make_handle(context_, context_->recovery.shared, state);
  context_->profiler.trace.add_step("plan the mesh", start, nodes);
}

UntypedMesh::UntypedMesh(Runtime& runtime, Index nodes)
    : context_(RuntimeAccess::context(runtime)) {
  const auto lock = context_->lock_for_loop();
  std::shared_ptr<MeshState> state;
  const auto make = [&] {
    check_node_count(nodes);
    state = std::make_shared<ParticleMesh>(*context_, nodes);
  };
  context_->recovery.shared.run([&] { context_->ranks.together(make, Hash(nodes)); });
  state_ = make_handle(context_, context_->recovery.shared, state);
}

Index UntypedMesh::count(Location location) const { return state_->count(location); }

void UntypedMesh::connect(const UntypedMeshArray& position, double radius,
                          const std::array<double, 3>& box) const {
  const auto lock = context_->lock_for_loop();
  MeshValues& values = position.values();
  auto* particles = dynamic_cast<ParticleMesh*>(state_.get());
  if (particles == nullptr || &values.mesh() != particles)
    throw InputError("the positions to connect particles by are an array of another mesh");
  const std::function<void()> call = [particles, &values, radius, box] {
    particles->connect(values, radius, box);
  };
  RecoveryLog& log = context_->recovery.shared;
  log.run([&] {
    log.record(particles->checkpointed({{&values, Change::none}}), [&] {
      call();
      return log.is_recording() ? std::optional(RecoveryLog::Entry{call}) : std::nullopt;
    });
  });
}

UntypedMeshArray::UntypedMeshArray(const UntypedMesh& mesh, Location location, int columns,
                                   std::size_t value_bytes)
    : mesh_(mesh) {
  MeshState& state = mesh.state();
  Context& context = state.context();
  const auto lock = context.lock_for_loop();
  context.recovery.shared.run([&] {
    std::shared_ptr<MeshValues> values;
    const auto make = [&] {
      state.numbers(location);
      // A recovery log may keep the values for longer than the user does, and they need their mesh.
      values = {new MeshValues(state, location, columns, value_bytes),
                [owner = state.shared_from_this()](const MeshValues* ended) { delete ended; }};
    };
    context.ranks.together(make, Hash(state.serial(), location, columns, value_bytes));
    values_ = make_handle(mesh.context_, context.recovery.shared, values);
  });
}

MeshValues& UntypedMeshArray::values() const {
  if (!values_) throw InputError("this array was moved from");
  return *values_;
}

void UntypedMeshArray::assign(const void* values, Index value_count) {
  MeshValues& array = this->values();
  MeshState& mesh = array.mesh();

  Executor(mesh.context())
      .write(array, 0,
             std::span(static_cast<const std::byte*>(values), value_count * array.value_bytes()),
             mesh.checkpointed({{&array, Change::whole}}),
             [&array, value_count](const std::byte* bytes) { array.assign(bytes, value_count); });
}

void UntypedMeshArray::gather(const std::function<void*(Index)>& allocate) const {
  Context& context = values().mesh().context();
  const auto lock = context.lock_for_loop();
  context.recovery.shared.run([&] { values().gather(allocate); });
}

}  // namespace scfree::detail
