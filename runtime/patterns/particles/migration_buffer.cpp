#include "patterns/particles/migration_buffer.hpp"

#include <cstring>
#include <utility>

#include "engine/utility_kernels.hpp"

namespace scfree::detail {
namespace {

Spot spot_in(const std::vector<std::byte>& bytes, Index row) {
  Spot spot{};
  std::memcpy(&spot, &bytes[row * sizeof spot], sizeof spot);
  return spot;
}

}  // namespace

MigrationBuffer::MigrationBuffer(MeshState& mesh)
    : mesh_(&mesh),
      arrays_(mesh.arrays()),
      packed_(mesh.context().ranks.size(), std::vector<Bytes>(arrays_.size())) {
  for (const MeshValues* array : arrays_) particle_bytes_ += array->row_bytes();
}

void MigrationBuffer::pack(std::size_t part, const Values<int>& rows, Index count,
                           const Address& rank_of) {
  if (count == 0) return;
  std::vector<std::vector<int>> by_rank(packed_.size());
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    const MeshValues& array = *arrays_[i];
    Bytes fetched(count * array.row_bytes());
    fetch_rows(mesh_->context(), mesh_->parts()[part].device,
               {&array.piece(part), array.own_rows(part)}, rows.data(), count, fetched.data());
    for (int row = 0; i == 0 && row < count; ++row)
      by_rank[rank_of(spot_in(fetched, row))].push_back(row);
    for (std::size_t rank = 0; rank < by_rank.size(); ++rank) {
      Bytes& bytes = packed_[rank][i];
      const std::size_t before = bytes.size();
      bytes.resize(before + by_rank[rank].size() * array.row_bytes());
      copy_rows(fetched.data(), by_rank[rank], array.row_bytes(), bytes.data() + before);
    }
  }
}

std::vector<Index> MigrationBuffer::send(const Address& part_of, std::size_t part_count) {
  std::vector<Bytes> leaving(packed_.size());
  for (std::size_t rank = 0; rank < packed_.size(); ++rank) {
    for (const Bytes& bytes : std::exchange(packed_[rank], {}))
      leaving[rank].insert(leaving[rank].end(), bytes.begin(), bytes.end());
  }
  arrived_ = mesh_->context().ranks.trade(std::move(leaving), Hash(particle_bytes_));

  sorted_.assign(part_count, std::vector<std::vector<int>>(arrived_.size()));
  std::vector<Index> counts(part_count);
  for (std::size_t rank = 0; rank < arrived_.size(); ++rank) {
    for (int row = 0; row < std::ssize(arrived_[rank]) / particle_bytes_; ++row) {
      const std::size_t part = part_of(spot_in(arrived_[rank], row));
      sorted_[part][rank].push_back(row);
      ++counts[part];
    }
  }
  return counts;
}

void MigrationBuffer::unpack(std::size_t part, Index first_row) const {
  for (std::size_t rank = 0; rank < arrived_.size(); ++rank) {
    const std::vector<int>& rows = sorted_[part][rank];
    if (rows.empty()) continue;
    const std::byte* from = arrived_[rank].data();
    for (const MeshValues* array : arrays_) {
      ArrayData& piece = array->piece(part);
      piece.invalidate({first_row, first_row + std::ssize(rows)});
      copy_rows(from, rows, array->row_bytes(), piece.host().row(first_row));
      from += std::ssize(arrived_[rank]) / particle_bytes_ * array->row_bytes();
    }
    first_row += std::ssize(rows);
  }
}

}  // namespace scfree::detail
