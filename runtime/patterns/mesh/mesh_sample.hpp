#pragma once

#include "engine/trial.hpp"
#include "patterns/mesh/mesh_state.hpp"

namespace scfree::detail {

/// Some nodes or edges of a real mesh, as a mesh of their own.
class MeshSample final : public Sample {
 public:
  /// `numbers` are what the function reads as `element`, if it does.
  MeshSample(const MeshState& mesh, const MeshLoop& call, const MeshValues* numbers,
             SampleSite site);

  bool empty() const { return nodes_.empty(); }
  void load(Context& context, Loop& loop) const override;
  void read(const Argument& argument, std::byte* to) const override;

 private:
  void take_places(const Part& part, SampleSite site);
  void take_edges(const Part& part, const NodeBlock& block);

  MeshLoop call_;
  int arity_;
  bool is_directed_;
  std::vector<Index> nodes_;  // Their places in the part,
  std::vector<Index> edges_;  // and the edges'.
  std::vector<int> ends_;
  std::vector<std::byte> numbers_;
};

}  // namespace scfree::detail
