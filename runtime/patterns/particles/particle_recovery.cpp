// How particles are saved, and brought back after a device is lost.
#include "patterns/particles/particle_mesh.hpp"

namespace scfree::detail {

std::vector<DataUse> ParticleMesh::checkpointed(std::vector<DataUse> uses) {
  for (DataUse& use : uses) use.change = Change::none;
  uses.push_back({this, Change::part});
  return uses;
}

Index ParticleMesh::bytes() const {
  Index total = 0;
  for (const MeshValues* array : arrays()) total += array->bytes();
  return total;
}

void ParticleMesh::fetch_all() {
  for (MeshValues* array : arrays()) array->fetch_all();
}

void ParticleMesh::save(int threads) {
  saved_ = {intact_ ? parts().back().nodes.end : 0, connection_, intact_};
  if (!intact_) return;
  for (MeshValues* array : arrays()) array->save(threads);
}

/// Arrays that were made since have no copy, and are zeros again.
void ParticleMesh::restore() {
  gather_in_one_part(saved_.rows);
  for (MeshValues* array : arrays()) array->restore();
  connection_ = saved_.connection;
  intact_ = saved_.intact;
}

void ParticleMesh::rebuild() {
  if (!intact_) return;
  set_edge_count(std::nullopt);
  for (std::size_t number = 0; number < parts().size(); ++number) {
    DeviceContext*& device = edit_part(number).device;
    if (device != nullptr && device->is_lost) device = first_worker();
  }
  if (connection_) context().ranks.together([&] { arrange(*connection_, nullptr); });
}

}  // namespace scfree::detail
