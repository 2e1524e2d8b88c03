#include "patterns/mesh/mesh_loop.hpp"

#include "engine/executor.hpp"
#include "patterns/mesh/mesh_execution.hpp"

namespace scfree::detail {
namespace {

class MeshDomain final : public Domain {
 public:
  MeshDomain(MeshState& mesh, const MeshLoop& call, MeshValues* numbers)
      : mesh_(mesh.shared_from_this(), &mesh), call_(call), numbers_(numbers) {}

  void describe(Hash& digest) const override { digest.add("mesh", mesh_->serial(), call_.over); }
  /// The arrays of another mesh are left for `bind` to refuse.
  UserData* data_of(const Argument& argument) const override {
    MeshValues* array = argument.mesh_array;
    return array != nullptr && &array->mesh() == mesh_.get() ? array : nullptr;
  }
  std::vector<DataUse> checkpointed(std::vector<DataUse> uses) const override {
    return mesh_->checkpointed(std::move(uses));
  }

  std::unique_ptr<Execution> bind(Context& /*context*/, const Loop& loop) const override {
    mesh_->follow_losses();
    return std::make_unique<MeshExecution>(*mesh_, loop, loop.rebind(call_), numbers_);
  }

 private:
  std::shared_ptr<MeshState> mesh_;
  MeshLoop call_;
  MeshValues* numbers_;
};

}  // namespace

std::shared_ptr<const Domain> make_domain(MeshState& mesh, const MeshLoop& call,
                                          MeshValues* numbers) {
  return std::make_shared<MeshDomain>(mesh, call, numbers);
}

void run(const UntypedMesh& mesh, const MeshLoop& loop) {
  Executor(mesh.state().context()).run(std::array{Loop(loop, make_domain(mesh.state(), loop))});
}

}  // namespace scfree::detail
