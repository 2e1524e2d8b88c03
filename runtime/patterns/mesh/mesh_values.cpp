#include "patterns/mesh/mesh_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <string>

#include "base/hash.hpp"
#include "patterns/mesh/mesh_state.hpp"

namespace scfree::detail {

MeshValues::MeshValues(MeshState& mesh, Location location, int columns, std::size_t value_bytes,
                       std::unique_ptr<ArrayData> whole)
    : UserData(mesh.context()),
      mesh_(&mesh),
      location_(location),
      columns_(columns),
      value_bytes_(static_cast<Index>(value_bytes)) {
  if (whole) {
    pieces_.push_back(std::move(whole));
  } else {
    pieces_ = pieces_for(mesh.parts(), false);
  }
  outdate_ghosts();
  mesh.add_array(*this);
}

MeshValues::~MeshValues() { mesh_->remove_array(*this); }

const Part& MeshValues::part_at(std::size_t part) const { return mesh_->parts()[part]; }

Range MeshValues::own_rows(const Part& part) const {
  return location_ == Location::nodes ? part.own_rows() : Range{0, part.list_diagonals.size()};
}

Range MeshValues::rank_rows(const Part& part) const {
  return location_ == Location::nodes ? part.nodes : part.list_diagonals;
}

Index MeshValues::piece_row_bytes() const {
  return row_bytes() * (location_ == Location::nodes ? 1 : slice_height);
}

std::unique_ptr<ArrayData> MeshValues::exchange(std::size_t part,
                                                std::unique_ptr<ArrayData> other) {
  ghosts_.parts_current = false;
  return std::exchange(pieces_[part], std::move(other));
}

std::vector<std::unique_ptr<ArrayData>> MeshValues::pieces_for(std::span<const Part> parts,
                                                               bool keep) const {
  const bool on_nodes = location_ == Location::nodes;
  std::vector<std::unique_ptr<ArrayData>> pieces;
  for (const Part& part : parts) {
    const Range rows = rank_rows(part);
    pieces.push_back(
        make_rows(context().devices, on_nodes ? part.capacity : rows.size(), piece_row_bytes()));
    for (std::size_t old = 0; keep && old < pieces_.size(); ++old) {
      const Index old_first = rank_rows(part_at(old)).begin;
      const Range both = intersect(rows, rank_rows(part_at(old)));
      if (both.empty()) continue;
      pieces_[old]->copy_out({both.begin - old_first, both.end - old_first},
                             std::span(pieces.back()->host().row(both.begin - rows.begin),
                                       both.size() * piece_row_bytes()));
    }
  }
  return pieces;
}

void MeshValues::replace(std::vector<std::unique_ptr<ArrayData>> pieces) {
  pieces_ = std::move(pieces);
  ghosts_.parts_current = false;
}

Index MeshValues::bytes() const { return rank_rows(mesh_->parts().back()).end * piece_row_bytes(); }

void MeshValues::fetch_all() {
  for (std::size_t part = 0; part < pieces_.size(); ++part) piece(part).fetch(own_rows(part));
}

void MeshValues::save(int threads) {
  saved_.prepare({0, rank_rows(mesh_->parts().back()).end}, piece_row_bytes());
  for (std::size_t part = 0; part < pieces_.size(); ++part)
    saved_.take(piece(part), own_rows(part), rank_rows(part_at(part)).begin, threads);
}

void MeshValues::restore() {
  outdate_ghosts();
  if (saved_.rows().empty()) return;
  for (std::size_t part = 0; part < pieces_.size(); ++part)
    saved_.put_back(piece(part), own_rows(part), rank_rows(part_at(part)).begin);
}

/// Calls `visit(number, first value, bytes to the next)` for the nodes or edges in the host's
/// `rows`.
template <class Visitor>
void MeshValues::visit_rows(std::size_t part, Range rows, const Visitor& visit) const {
  const Index ell_rows = location_ == Location::nodes ? 1 : slice_height;
  const Index* numbers = host_values<Index>(mesh_->numbers(location_).piece(part));
  for (Index row = rows.begin; row < rows.end; ++row) {
    for (Index ell_row = 0; ell_row < ell_rows; ++ell_row) {
      if (const Index number = numbers[row * ell_rows + ell_row]; number >= 0)
        visit(number, piece(part).host().row(row) + ell_row * value_bytes_,
              ell_rows * value_bytes_);
    }
  }
}

void MeshValues::copy_row(const std::byte* from, Index from_stride, std::byte* to,
                          Index to_stride) const {
  for (Index column = 0; column < columns_; ++column) {
    value_bytes_ == 4 ? std::memcpy(to + column * to_stride, from + column * from_stride, 4)
                      : std::memcpy(to + column * to_stride, from + column * from_stride, 8);
  }
}

void MeshValues::assign(const void* values, Index value_count) {
  const Index count = mesh_->count(location_);
  const auto assign_own = [&] {
    outdate_ghosts();
    mesh_->check_intact();
    if (value_count != count * columns_) {
      throw InputError(fmt::format("{} values are not {} for each of the mesh's {} {}", value_count,
                                   columns_, count,
                                   location_ == Location::nodes ? "nodes" : "edges"));
    }

    for (std::size_t part = 0; part < pieces_.size(); ++part) {
      mesh_->numbers(location_).piece(part).fetch(own_rows(part));
      piece(part).invalidate(own_rows(part));
      context().cpu.parallel_for(own_rows(part).size(), 1024, [&](Range rows) {
        visit_rows(part, rows, [&](Index number, std::byte* first, Index stride) {
          copy_row(static_cast<const std::byte*>(values) + number * row_bytes(), value_bytes_,
                   first, stride);
        });
      });
    }
  };
  context().ranks.together(assign_own);
}

std::vector<std::byte> MeshValues::rows_at(std::size_t part, std::span<const Index> places) const {
  const Index ell_rows = location_ == Location::nodes ? 1 : slice_height;
  const auto [first, last] = std::ranges::minmax(places);
  piece(part).fetch({first / ell_rows, last / ell_rows + 1});
  std::vector<std::byte> values(places.size() * row_bytes());
  for (std::byte* to = values.data(); const Index place : places) {
    copy_row(piece(part).host().row(place / ell_rows) + place % ell_rows * value_bytes_,
             ell_rows * value_bytes_, to, value_bytes_);
    to += row_bytes();
  }
  return values;
}

void MeshValues::gather(const std::function<void*(Index)>& allocate) const {
  Ranks& ranks = context().ranks;
  const Index count = mesh_->count(location_);
  const auto record_bytes = static_cast<std::size_t>(sizeof(Index) + row_bytes());
  std::byte* values = nullptr;
  std::string records;  // For the other ranks: a number and its row, in turn.
  const auto gather_own = [&] {
    mesh_->check_intact();
    values = static_cast<std::byte*>(allocate(count * columns_));
    for (std::size_t part = 0; part < pieces_.size(); ++part) {
      mesh_->numbers(location_).piece(part).fetch(own_rows(part));
      piece(part).fetch(own_rows(part));
      visit_rows(part, own_rows(part), [&](Index number, const std::byte* first, Index stride) {
        std::byte* row = values + number * row_bytes();
        copy_row(first, stride, row, value_bytes_);
        if (ranks.size() == 1) return;
        records.append(reinterpret_cast<const char*>(&number), sizeof number)
            .append(reinterpret_cast<const char*>(row), row_bytes());
      });
    }
  };
  ranks.together(gather_own, Hash("gather", serial()));
  ranks.share(records, [&](const std::string& theirs) {
    for (std::size_t at = 0; at < theirs.size(); at += record_bytes) {
      Index number = 0;
      std::memcpy(&number, &theirs[at], sizeof number);
      std::memcpy(values + number * row_bytes(), &theirs[at + sizeof number], row_bytes());
    }
  });
}

}  // namespace scfree::detail
