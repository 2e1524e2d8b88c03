// How particles are saved, and brought back after a device is lost.
#include "patterns/particles/particle_mesh.hpp"

namespace scfree::detail {

std::vector<DataUse> ParticleMesh::kept_for(std::vector<DataUse> uses) {
  for (DataUse& use : uses) use.change = Change::none;
  uses.push_back({this, Change::part});
  return uses;
}

Index ParticleMesh::kept_bytes() const {
  Index bytes = 0;
  for (const MeshValues* array : arrays_) bytes += array->kept_bytes();
  return bytes;
}

void ParticleMesh::fetch_all() {
  for (MeshValues* array : arrays_) array->fetch_all();
}

void ParticleMesh::save() {
  saved_ = {intact_ ? parts_.back().nodes.end : 0, connection_, intact_};
  if (!intact_) return;
  for (MeshValues* array : arrays_) array->save();
}

/// Arrays that were made since have no copy, and are zeros again.
void ParticleMesh::restore() {
  gather_in_one_part(saved_.rows);
  for (MeshValues* array : arrays_) array->restore();
  connection_ = saved_.connection;
  intact_ = saved_.intact;
}

void ParticleMesh::rebuild() {
  if (!intact_) return;
  connected_ = false;
  for (Part& part : parts_) {
    if (part.accelerator != nullptr && part.accelerator->is_lost) part.accelerator = first_worker();
  }
  if (connection_) machine_->ranks().together([&] { arrange(*connection_, nullptr); });
}

}  // namespace scfree::detail
