// The structs and constants that are written in both C++ and OpenCL C, as a device lays them out.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cstddef>
#include <regex>

#include <scfree/detail/mesh_loop.hpp>

#include "cl_kernels.hpp"
#include "codegen/layout.hpp"
#include "device/device.hpp"
#include "device/discovery.hpp"
#include "patterns/batch/kind.hpp"
#include "patterns/particles/search.hpp"
#include "patterns/stencil/device_plan.hpp"
#include "patterns/stencil/stencil_source.hpp"
#include "schedule/mailbox.hpp"

namespace scfree::detail {
namespace {

/// Expressions in OpenCL C, each with the value that C++ gives it.
class Claims {
 public:
  /// Takes over a `#define` of `file`.
  template <class T>
  void constant(std::string_view file, const std::string& name, T value) {
    declarations_ += find(file, "#define " + name + " .*") + '\n';
    claims_.emplace_back(name, static_cast<cl_long>(value));
  }

  /// Takes over a struct of `file`, whose members then follow.
  template <class T>
  void type(std::string_view file, const std::string& name) {
    declarations_ += find(file, R"(typedef struct[^{]*\{[^}]*\} )" + name + ';') + '\n';
    type_ = name;
    claims_.emplace_back(fmt::format("sizeof({})", name), sizeof(T));
  }

  void member(std::string_view name, std::size_t offset, std::size_t bytes) {
    claims_.emplace_back(fmt::format("__builtin_offsetof({}, {})", type_, name), offset);
    claims_.emplace_back(fmt::format("sizeof((({}*)0)->{})", type_, name), bytes);
  }

  void check_on(const Device& device) const {
    std::string source = declarations_ + "__kernel void evaluate(__global long* out) {\n";
    for (const auto& [expression, value] : claims_) source += "*out++ = " + expression + ";\n";
    cl::Kernel kernel(device.compiler().build({source + '}'}, Sharing::none, "layouts"),
                      "evaluate");
    std::vector<cl_long> found(claims_.size());
    const cl::Buffer out(device.context(), CL_MEM_WRITE_ONLY, std::span(found).size_bytes());
    kernel.setArg(0, out);
    device.queue().enqueueNDRangeKernel(kernel, cl::NullRange, 1);
    device.queue().enqueueReadBuffer(out, CL_TRUE, 0, std::span(found).size_bytes(), found.data());
    for (std::size_t i = 0; i < claims_.size(); ++i)
      CHECK_MESSAGE(found[i] == claims_[i].second, claims_[i].first);
  }

 private:
  static std::string find(std::string_view file, const std::string& pattern) {
    std::cmatch match;
    REQUIRE_MESSAGE(std::regex_search(file.begin(), file.end(), match, std::regex(pattern)),
                    pattern);
    return match.str();
  }

  std::string declarations_;
  std::string type_;
  std::vector<std::pair<std::string, cl_long>> claims_;
};

#define MEMBER_AS(name, Type, path) \
  claims.member(name, offsetof(Type, path), sizeof std::declval<Type>().path)
#define MEMBER(Type, path) MEMBER_AS(#path, Type, path)

void claim_mailboxes(Claims& claims) {
  claims.constant(cl_kernels::mailbox, "SCFREE_INBOX_DEPTH", inbox_depth);
  claims.constant(cl_kernels::mailbox, "SCFREE_STOP_NEVER", Stop::never);
  claims.constant(cl_kernels::mailbox, "SCFREE_STOP_NOW", Stop::now);
  claims.type<Range>(cl_kernels::mailbox, "ScfreeTask");
  MEMBER(Range, begin);
  MEMBER(Range, end);
  claims.type<Inbox>(cl_kernels::mailbox, "ScfreeInbox");
  MEMBER(Inbox, posted);
  MEMBER(Inbox, stop);
  MEMBER(Inbox, tasks);
  claims.type<Failure>(cl_kernels::mailbox, "ScfreeFailure");
  MEMBER(Failure, code);
  MEMBER(Failure, limit);
  MEMBER(Failure, value);
  claims.type<Outbox>(cl_kernels::mailbox, "ScfreeOutbox");
  MEMBER(Outbox, checked_in);
  MEMBER(Outbox, taken);
  MEMBER(Outbox, finished);
  MEMBER(Outbox, retired);
  MEMBER(Outbox, failure);
}

void claim_totals(Claims& claims) {
  const std::string_view file = cl_kernels::workspace;
  claims.constant(file, "SCFREE_LOCK_COUNT", WorkspaceHeader{}.locks.size());
  claims.constant(file, "SCFREE_LOCK_TIMED_OUT", WorkspaceHeader::lock_timed_out);
  claims.constant(file, "SCFREE_IN_REGISTERS", Place::registers);
  claims.constant(file, "SCFREE_IN_LOCAL", Place::local);
  claims.constant(file, "SCFREE_IN_GLOBAL", Place::global);
  claims.constant(file, "SCFREE_IN_FIXED_POINT", Place::fixed_point);
  claims.type<WorkspaceHeader>(file, "ScfreeWorkspace");
  MEMBER(WorkspaceHeader, fault);
  MEMBER(WorkspaceHeader, has_large_sums);
  MEMBER(WorkspaceHeader, key);
  MEMBER(WorkspaceHeader, locks);
}

void claim_stencils(Claims& claims) {
  claims.constant(cl_kernels::stencil, "SCFREE_STREAM", Skeleton::stream);
  claims.constant(cl_kernels::stencil, "SCFREE_LINE", Skeleton::line);
  claims.constant(cl_kernels::stencil, "SCFREE_DIRECT", Skeleton::direct);
  claims.type<KernelSweep>(cl_kernels::stencil, "ScfreeSweep");
  MEMBER(KernelSweep, extent_z);
  MEMBER_AS("readable_begin", KernelSweep, readable.begin);
  MEMBER_AS("readable_end", KernelSweep, readable.end);
  MEMBER_AS("layers_begin", KernelSweep, layers.begin);
  MEMBER_AS("layers_end", KernelSweep, layers.end);
  MEMBER(KernelSweep, run);
  MEMBER(KernelSweep, stride);
  MEMBER(KernelSweep, columns);
  MEMBER(KernelSweep, across);
  MEMBER(KernelSweep, extent_y);
  MEMBER(KernelSweep, extent_x);
  MEMBER(KernelSweep, steps);
  MEMBER(KernelSweep, emits);
}

void claim_meshes(Claims& claims) {
  claims.constant(cl_kernels::edge_loop, "SCFREE_BLOCK_HEIGHT", block_height);
  claims.constant(cl_kernels::edge_loop, "SCFREE_SLICE_HEIGHT", slice_height);
  claims.type<NodeBlock>(cl_kernels::edge_loop, "ScfreeBlock");
  MEMBER(NodeBlock, first_node);
  MEMBER(NodeBlock, nodes);
  MEMBER(NodeBlock, spread);
  MEMBER(NodeBlock, first_slice);
}

void claim_particles(Claims& claims) {
  static_assert(sizeof(Spot) == sizeof(cl_float4) && offsetof(Spot, cell) == 3 * sizeof(float),
                "kernels read a spot as a float4, with its cell in w");
  claims.constant(cl_kernels::cells, "BLOCK_HEIGHT", block_height);
  claims.constant(cl_kernels::cells, "SLICE_HEIGHT", slice_height);
  claims.type<LocalGrid>(cl_kernels::cells, "LocalGrid");
  MEMBER_AS("columns", LocalGrid, grid.columns);
  MEMBER_AS("cells", LocalGrid, grid.cells);
  MEMBER_AS("box", LocalGrid, grid.box);
  MEMBER_AS("reach", LocalGrid, grid.reach);
  MEMBER_AS("squared_radius", LocalGrid, grid.squared_radius);
  MEMBER(LocalGrid, first_layer);
  MEMBER(LocalGrid, layers);
  MEMBER(LocalGrid, first_ghost_layer);
}

void claim_batches(Claims& claims) {
  claims.type<TablePlace>(cl_kernels::batch, "ScfreeTablePlace");
  MEMBER(TablePlace, offset);
  MEMBER(TablePlace, rows);
}

TEST_CASE("a device lays out what it shares with the host as the host does") {
  Claims claims;
  for (const auto claim : {claim_mailboxes, claim_totals, claim_stencils, claim_meshes,
                           claim_particles, claim_batches})
    claim(claims);
  const Settings settings({.device = Path::discrete});
  claims.check_on(Device(choose_devices(discover_devices(settings), settings).at(0), settings));
}

}  // namespace
}  // namespace scfree::detail
