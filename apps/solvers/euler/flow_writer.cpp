#include "solvers/euler/flow_writer.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstdint>

#include <scfree/error.hpp>

#include "io/file/atomic_file.hpp"
#include "io/file/extension.hpp"
#include "io/table/table_writer.hpp"
#include "solvers/euler/oriented_cells.hpp"
#include "solvers/euler/scheme.hpp"

namespace scfree::euler {
namespace {

namespace fs = std::filesystem;

std::vector<double> mach_numbers(const Flow& flow, int dimensions) {
  std::vector<double> mach(flow.density.size());
  for (Index node = 0; node < std::ssize(mach); ++node) {
    const Vector velocity = vector_at(flow.velocity, dimensions, node);
    mach[node] = std::sqrt(dot(velocity, velocity) * flow.density[node] /
                           (heat_ratio * flow.pressure[node]));
  }
  return mach;
}

void write_csv(const fs::path& path, const io::CellMesh& mesh, const Flow& flow) {
  constexpr std::size_t values_per_piece = 1 << 16;
  const int dimensions = mesh.dimensions;
  std::vector<std::string> names{"x",          "y",          "z",        "density", "velocity_x",
                                 "velocity_y", "velocity_z", "pressure", "mach"};
  if (dimensions == 2) std::erase_if(names, [](const auto& name) { return name.back() == 'z'; });
  const std::vector<double> mach = mach_numbers(flow, dimensions);

  io::TableWriter<double> table(path, names, mesh.point_count());
  std::vector<double> piece;
  for (Index node = 0; node < mesh.point_count(); ++node) {
    for (int d = 0; d < dimensions; ++d) piece.push_back(mesh.points[node * dimensions + d]);
    piece.push_back(flow.density[node]);
    for (int d = 0; d < dimensions; ++d) piece.push_back(flow.velocity[node * dimensions + d]);
    piece.push_back(flow.pressure[node]);
    piece.push_back(mach[node]);
    if (piece.size() < values_per_piece) continue;
    table.append(piece);
    piece.clear();
  }
  table.append(piece);
  table.commit();
}

std::vector<Vector> in_space(std::span<const double> rows, int dimensions) {
  std::vector<Vector> vectors(rows.size() / dimensions);
  for (Index row = 0; row < std::ssize(vectors); ++row) {
    vectors[row] = vector_at(rows, dimensions, row);
  }
  return vectors;
}

struct VtkCells {
  std::vector<std::int32_t> connectivity;
  std::vector<std::int64_t> offsets;
  std::vector<std::uint8_t> types;
};

/// Mirrored cells are turned over, since VTK's integrals would count them as negative.
VtkCells vtk_cells(const io::CellMesh& mesh) {
  constexpr std::array<std::uint8_t, 5> type_of_shape{3, 5, 9, 10, 12};
  VtkCells cells{mesh.cells.corners, {}, {}};
  Index end = 0;
  for (const io::Shape shape : mesh.cells.shapes) {
    int* const corners = &cells.connectivity[end];
    if (Cell(mesh, shape, corners, 1).volume() < 0) {
      std::swap(corners[0], corners[2]);
      if (shape == io::Shape::hexahedron) std::swap(corners[4], corners[6]);
    }
    end += io::corner_count(shape);
    cells.offsets.push_back(end);
    cells.types.push_back(type_of_shape[static_cast<std::size_t>(shape)]);
  }
  return cells;
}

/// The arrays that follow a VTK file's XML, each as its size and then its bytes.
class AppendedData {
 public:
  /// Returns the XML element that stands for `values`, which must outlive this.
  template <class T>
  std::string add(const char* name, const char* type, const std::vector<T>& values) {
    const std::uint64_t offset = size_;
    arrays_.push_back(std::as_bytes(std::span(values)));
    size_ += sizeof(size_) + arrays_.back().size();
    return fmt::format(
        R"(        <DataArray type="{}" Name="{}" NumberOfComponents="{}" format="appended" )"
        "offset=\"{}\"/>\n",
        type, name, std::is_same_v<T, Vector> ? 3 : 1, offset);
  }

  void write(io::AtomicFile& file) const {
    file.write("  <AppendedData encoding=\"raw\">\n    _");
    for (const std::span<const std::byte> bytes : arrays_) {
      const std::uint64_t size = bytes.size();
      file.write(std::as_bytes(std::span(&size, 1)));
      file.write(bytes);
    }
    file.write("\n  </AppendedData>\n");
  }

 private:
  std::vector<std::span<const std::byte>> arrays_;
  std::uint64_t size_ = 0;
};

void write_vtu(const fs::path& path, const io::CellMesh& mesh, const Flow& flow) {
  const std::vector<Vector> points = in_space(mesh.points, mesh.dimensions);
  const std::vector<Vector> velocity = in_space(flow.velocity, mesh.dimensions);
  const std::vector<double> mach = mach_numbers(flow, mesh.dimensions);
  const VtkCells cells = vtk_cells(mesh);

  AppendedData data;
  std::string xml = fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="UnstructuredGrid" version="1.0" byte_order="{}Endian" header_type="UInt64">
  <UnstructuredGrid>
    <Piece NumberOfPoints="{}" NumberOfCells="{}">
      <PointData Scalars="pressure" Vectors="velocity">
)",
                                std::endian::native == std::endian::little ? "Little" : "Big",
                                points.size(), cells.types.size());
  xml += data.add("density", "Float64", flow.density);
  xml += data.add("velocity", "Float64", velocity);
  xml += data.add("pressure", "Float64", flow.pressure);
  xml += data.add("mach", "Float64", mach);
  xml += "      </PointData>\n      <Points>\n";
  xml += data.add("points", "Float64", points);
  xml += "      </Points>\n      <Cells>\n";
  xml += data.add("connectivity", "Int32", cells.connectivity);
  xml += data.add("offsets", "Int64", cells.offsets);
  xml += data.add("types", "UInt8", cells.types);
  xml += "      </Cells>\n    </Piece>\n  </UnstructuredGrid>\n";

  io::AtomicFile file(path);
  file.write(xml);
  data.write(file);
  file.write("</VTKFile>\n");
  file.commit();
}

}  // namespace

void check_flow_fits(const io::CellMesh& mesh, const Flow& flow) {
  const Index points = mesh.point_count();
  if (std::ssize(flow.density) == points && std::ssize(flow.pressure) == points &&
      flow.velocity.size() == mesh.points.size()) {
    return;
  }
  throw Error(fmt::format(
      "{} densities, {} velocity components and {} pressures do not fit {} points in {}-D",
      flow.density.size(), flow.velocity.size(), flow.pressure.size(), points, mesh.dimensions));
}

void check_flow_output(const fs::path& path) {
  const std::string extension = io::extension_of(path);
  if (extension != ".vtu" && extension != ".csv") {
    throw InputError(fmt::format("{}: the extension picks the format; end the name in .vtu or .csv",
                                 path.string()));
  }
  io::AtomicFile::check_writable(path);
}

void write_flow(const fs::path& path, const io::CellMesh& mesh, const Flow& flow) {
  check_flow_output(path);
  check_flow_fits(mesh, flow);
  io::extension_of(path) == ".csv" ? write_csv(path, mesh, flow) : write_vtu(path, mesh, flow);
}

}  // namespace scfree::euler
