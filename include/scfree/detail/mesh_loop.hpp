// A loop over a mesh without its types, and the layout of a mesh's edges that it walks.
//
// It is sliced ELLPACK. Each node has an *ELL row* in a block, with a *list* for each end of an
// edge: one *entry* for each edge at which the node is that end. A row runs its entries, and keeps
// only what they add to its own node. The rows of a *slice* are interleaved, in *diagonals* of one
// entry of each, so that lanes and work-items read them together. A hub's lists are dealt out over
// several rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <scfree/detail/loop.hpp>
#include <scfree/detail/untyped_mesh.hpp>

namespace scfree::detail {

inline constexpr int block_height = 256;
inline constexpr int slice_height = 32;

/// cl_kernels/mesh/edge_loop.cl has the same layout.
struct alignas(16) NodeBlock {
  int first_node = 0;
  int nodes = 0;
  int spread = 0;  ///< Each node has 2^spread ELL rows.
  int first_slice = 0;
};

/// A part of a mesh as a CPU slot sees it.
struct PartView {
  const NodeBlock* blocks = nullptr;
  int lists = 0;  ///< For each ELL row: those of the last so many ends.
  const std::uint32_t* first_diagonals = nullptr;  ///< By slice and list.
  const int* counts = nullptr;                     ///< Of entries: by slice, list and ELL row.
  const int* others = nullptr;     ///< By diagonal, other end and ELL row; padded with nodes.
  const Index* numbers = nullptr;  ///< The caller's, of the loop's elements, or null.
};

struct MeshLoop {
  /// Runs some blocks of a loop over edges, or some nodes of one over nodes.
  using CpuTask = void (*)(const PartView& part, Range task, const Operand* operands,
                           std::size_t register_bytes);

  const Source* source = nullptr;
  DeviceType real;
  Location over = Location::nodes;
  CpuTask cpu_task = nullptr;
  std::span<const Argument> arguments;
};

SCFREE_API void run(const UntypedMesh& mesh, const MeshLoop& loop);

}  // namespace scfree::detail
