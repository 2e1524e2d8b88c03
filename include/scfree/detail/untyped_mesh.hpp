#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <variant>

#include <scfree/detail/export.hpp>
#include <scfree/detail/source.hpp>
#include <scfree/mesh_options.hpp>
#include <scfree/range.hpp>
#include <scfree/runtime.hpp>

namespace scfree::detail {

class MeshState;
class MeshValues;
class UntypedMeshArray;

enum class Location { nodes, edges };

/// `Mesh` without its arity. Copies stand for the same mesh.
class SCFREE_API UntypedMesh {
 public:
  using Indices = std::variant<std::span<const int>, std::span<const Index>>;

  UntypedMesh(Runtime& runtime, Index nodes, int arity, Indices ends, const MeshOptions& options);
  /// Particles, with no edges yet.
  UntypedMesh(Runtime& runtime, Index nodes);
  UntypedMesh(const UntypedMesh&) = default;
  UntypedMesh& operator=(const UntypedMesh&) = default;
  ~UntypedMesh() = default;

  Index count(Location location) const;
  void connect(const UntypedMeshArray& position, double radius,
               const std::array<double, 3>& box) const;

  MeshState& state() const { return *state_; }

 private:
  friend class UntypedMeshArray;

  std::shared_ptr<Context> context_;
  std::shared_ptr<MeshState> state_;
};

/// `MeshArray` without its value type.
class SCFREE_API UntypedMeshArray {
 public:
  /// Zeros.
  UntypedMeshArray(const UntypedMesh& mesh, Location location, int columns,
                   std::size_t value_bytes);
  UntypedMeshArray(UntypedMeshArray&&) noexcept = default;
  UntypedMeshArray& operator=(UntypedMeshArray&&) noexcept = default;
  ~UntypedMeshArray() = default;

  const UntypedMesh& mesh() const { return mesh_; }
  void assign(const void* values, Index value_count);
  /// Copies the values to the memory that `allocate` returns for so many.
  void gather(const std::function<void*(Index)>& allocate) const;

  /// Throws `InputError` if the array was moved from.
  MeshValues& values() const;

 private:
  UntypedMesh mesh_;  // The user has the mesh as long as an array of it.
  std::shared_ptr<MeshValues> values_;
};

struct MeshAccess {
  template <class MeshOrArray>
  static const auto& untyped(const MeshOrArray& given) {
    return given.untyped_;
  }
};

}  // namespace scfree::detail
