#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <fstream>
#include <sstream>

#include "io/mesh/mesh_reader.hpp"
#include "packed.hpp"
#include "text_fixtures.hpp"

namespace scfree::io::test {
namespace {

/// A quadrilateral and a triangle, in each format.
constexpr const char* su2 = R"(% A house
NDIME= 2
NELEM= 2
9 0 1 2 3 0
5 3 2 4
NPOIN= 5 4
0 0 0
1.0D0 0 1
1 1
0 1 % no index
5e-1 +1.5 4
NMARK= 2
MARKER_TAG= ground floor
MARKER_ELEMS= 1
3 0 1
MARKER_TAG =7
MARKER_ELEMS=2
3 2 4
3 4 3
)";

constexpr const char* gmsh2 = R"($MeshFormat
2.2 0 8
$EndMeshFormat
$PhysicalNames
2
1 2 "ground floor"
2 7 "inside"
$EndPhysicalNames
$Nodes
5
10 0 0 3
5000000000 1 0 3
7 1 1 3
8 0 1 3
9 0.5 1.5 3
$EndNodes
$Elements
9
1 15 2 4 1 10
2 1 2 2 1 10 5000000000
3 1 2 7 2 7 9
4 1 4 7 2 1 1 9 8
5 1 2 0 3 8 10
6 1 2 0 4 7 8
7 3 2 7 1 10 5000000000 7 8
8 2 2 7 2 8 7 9
9 3 2 8 1 10 8 7 5000000000
$EndElements
)";

constexpr const char* gmsh4 = R"($MeshFormat
4.1 0 8
$EndMeshFormat
$Comments
$Nodes
$EndComments
$PhysicalNames
1
1 2 "ground floor"
$EndPhysicalNames
$Entities
1 3 1 0
1 0 0 0 1 4
1 0 0 0 1 0 0 1 2 2 1 -2
2 0 1 0 1 1.5 0 1 -7 0
3 0 0 0 0 1 0 0 0
1 0 0 0 1 1.5 0 2 7 8 0
$EndEntities
$Nodes
2 5 7 90
1 1 1 2
10
90
0 0 0 0
1 0 0 1
2 1 0 3
7 8 9
1 1 0
0 1 0
0.5 1.5 0
$EndNodes
$Elements
6 7 1 7
0 1 15 1
1 10
1 1 1 1
2 10 90
1 2 1 2
3 7 9
4 9 8
1 3 1 1
5 8 10
2 1 3 1
6 10 90 7 8
2 1 2 1
7 8 7 9
$EndElements
)";

void read_any_mesh(const Path& path) { read_mesh(path); }

MeshFile mesh_file_of(std::string_view text, const std::string& encoding = "") {
  return read_mesh(ScratchFolder().write("f", text), encoding);
}

CellMesh mesh_of(std::string_view text) { return mesh_file_of(text).mesh; }

/// Gmsh and meshio wrote those that hold a rectangle of 2 by 1.
std::string seed(const char* name) {
  std::ostringstream bytes;
  bytes << std::ifstream(Path(SCFREE_FUZZ_SEEDS) / name, std::ios::binary).rdbuf();
  return bytes.str();
}

/// One triangle in binary version 4.1, with sizes of the type `Size`.
template <class Size>
std::string binary_triangle(std::endian order, double top = 3, int last_node = 7) {
  const auto bytes = [&](auto... values) {
    std::string all;
    const auto append = [&](auto value) {
      auto own = std::bit_cast<std::array<char, sizeof value>>(value);
      if (order != std::endian::native) std::ranges::reverse(own);
      all.append(own.begin(), own.end());
    };
    (append(values), ...);
    return all;
  };
  const auto sizes = [&](auto... values) { return bytes(static_cast<Size>(values)...); };
  return "$MeshFormat\n4.1 1 " + std::to_string(sizeof(Size)) + '\n' + bytes(1) +
         "\n$EndMeshFormat\n$Nodes\n" + sizes(1, 3, 7, 13) + bytes(2, 1, 0) + sizes(3, 10, 13, 7) +
         bytes(0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, top, 0.0) + "\n$EndNodes\n$Elements\n" +
         sizes(1, 1, 1, 1) + bytes(2, 1, 2) + sizes(1, 1, 13, 10, last_node) + "\n$EndElements\n";
}

void check_house(const std::string& text) {
  CAPTURE(text);
  const CellMesh mesh = mesh_of(text);
  CHECK(mesh.dimensions == 2);
  CHECK(mesh.points == std::vector<double>{0, 0, 1, 0, 1, 1, 0, 1, 0.5, 1.5});
  CHECK(mesh.cells.shapes == std::vector{Shape::quadrilateral, Shape::triangle});
  CHECK(mesh.cells.corners == std::vector{0, 1, 2, 3, 3, 2, 4});
  REQUIRE(mesh.markers.size() == 2);
  CHECK(mesh.markers[0].name == "ground floor");
  CHECK(mesh.markers[0].faces.corners == std::vector{0, 1});
  CHECK(mesh.markers[1].name == "7");
  CHECK(mesh.markers[1].faces.shapes == std::vector{Shape::line, Shape::line});
  CHECK(mesh.markers[1].faces.corners == std::vector{2, 4, 4, 3});
}

double area_of_triangles(const CellMesh& mesh) {
  double area = 0;
  for (std::size_t at = 0; at < mesh.cells.corners.size(); at += 3) {
    const auto side = [&](int corner, int axis) {
      return mesh.points[2 * mesh.cells.corners[at + corner] + axis] -
             mesh.points[2 * mesh.cells.corners[at] + axis];
    };
    area += std::abs(side(1, 0) * side(2, 1) - side(1, 1) * side(2, 0)) / 2;
  }
  return area;
}

TEST_CASE("each mesh format gives the same mesh, however it is saved") {
  for (const char* text : {su2, gmsh2, gmsh4}) {
    check_house(text);
    check_house("A title\n\n" + std::string(text));
    for (const std::string& respelled : respellings(text)) check_house(respelled);
    for (const std::string& packed : packings(text)) check_house(packed);
  }
}

TEST_CASE("SU2 sections come in any order, among others that are skipped") {
  const std::string text = su2;
  const std::size_t points = text.find("NPOIN");
  check_house("NZONE= 1\n" + text.substr(points) + "NPERIODIC= 1\nPERIODIC_INDEX= 0\n0 0 0\n" +
              with(text.substr(0, points), "NDIME= 2", "") + "FFD_CORNER_POINTS= 1\n1 2\nNDIME=2");
}

TEST_CASE("a 3-D mesh has faces for markers, and no lines") {
  const std::string points = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n0 0 1\n1 0 1\n1 1 1\n0 1 1\n0 0 2\n";
  for (const std::string& text :
       {"NDIME=3\nNELEM=2\n12 0 1 2 3 4 5 6 7\n10 4 5 7 8\nNPOIN=9\n" + points +
            "NMARK=1\nMARKER_TAG=1\nMARKER_ELEMS=2\n9 0 1 2 3\n5 5 7 8\n",
        "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Entities\n0 1 1 0\n1 0 0 0 1 1 1 1 2 0\n"
        "1 0 0 0 1 1 1 1 1 0\n$EndEntities\n$Nodes\n1 9 1 9\n3 1 0 9\n1 2 3 4 5 6 7 8 9\n" +
            points +
            "$EndNodes\n$Elements\n5 5 1 5\n1 1 1 1\n1 1 2\n2 1 3 1\n2 1 2 3 4\n2 1 2 1\n"
            "3 6 8 9\n3 1 5 1\n4 1 2 3 4 5 6 7 8\n3 1 4 1\n5 5 6 8 9\n$EndElements\n"}) {
    const CellMesh mesh = mesh_of(text);
    CHECK(mesh.dimensions == 3);
    CHECK(mesh.point_count() == 9);
    CHECK(mesh.points.back() == 2);
    CHECK(mesh.cells.shapes == std::vector{Shape::hexahedron, Shape::tetrahedron});
    CHECK(mesh.cells.corners == std::vector{0, 1, 2, 3, 4, 5, 6, 7, 4, 5, 7, 8});
    REQUIRE(mesh.markers.size() == 1);
    CHECK(mesh.markers[0].faces.corners == std::vector{0, 1, 2, 3, 5, 7, 8});
  }
}

TEST_CASE("binary and higher-order meshes give their corners") {
  for (const char* name :
       {"gmsh_binary/gmsh-2.2.msh", "gmsh_binary/gmsh-4.1.msh", "gmsh_binary/meshio-2.2.msh",
        "gmsh_binary/meshio-4.1.msh", "gmsh/cubic-4.1.msh", "su2/quadratic.su2", "su2/cubic.su2"}) {
    INFO(std::string(name));
    std::vector<std::string> forms = packings(seed(name));
    forms.push_back(seed(name));
    for (const std::string& bytes : forms) {
      const CellMesh mesh = mesh_of(bytes);
      CHECK(mesh.points == std::vector<double>{0, 0, 2, 0, 2, 1, 0, 1});
      REQUIRE(mesh.cells.shapes == std::vector(2, Shape::triangle));
      CHECK(area_of_triangles(mesh) == 2);
      REQUIRE(mesh.markers.size() == 1);
      CHECK(mesh.markers[0].name == "floor");
      CHECK(mesh.markers[0].faces.corners == std::vector{0, 1});
    }
  }
}

TEST_CASE("a binary mesh has either byte order, and sizes of 4 bytes or 8") {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    for (const std::string& bytes :
         {binary_triangle<std::int32_t>(order), binary_triangle<std::int64_t>(order)}) {
      const CellMesh mesh = mesh_of(bytes);
      CHECK(mesh.points == std::vector<double>{0, 0, 2, 0, 0, 3});
      CHECK(mesh.cells.corners == std::vector{1, 0, 2});
    }
  }
}

TEST_CASE("a group of inner faces is a marker too") {
  const CellMesh mesh = mesh_of(with(gmsh2, "6 1 2 0", "6 1 2 5"));
  REQUIRE(mesh.markers.size() == 3);
  CHECK(mesh.markers[1].name == "5");
  CHECK(mesh.markers[1].faces.corners == std::vector{2, 3});
}

TEST_CASE("offsets and periodic boundaries are reported") {
  const auto omitted = [](const std::string& text) {
    std::string names;
    for (const Omission& omission : mesh_file_of(text).omissions) names += omission.name;
    return names;
  };
  const std::string house = su2;
  CHECK(mesh_file_of("AOA_OFFSET= -1.5\n" + house).attack_offset == -1.5);
  CHECK(omitted(house + "AOS_OFFSET= 0\nNPERIODIC= 1\nPERIODIC_INDEX= 0\n0 0 0\n").empty());
  CHECK(omitted(house + "AOS_OFFSET= 2\n") == "sideslip");
  CHECK(omitted(house + "NPERIODIC= 2\n") == "periodic");
  CHECK(omitted(with(su2, "ground floor", "Periodic_1")) == "periodic");
  for (const std::string text : {gmsh2, gmsh4}) {
    CHECK(omitted(text + "$Periodic\n0\n$EndPeriodic\n").empty());
    CHECK(omitted(text + "$Periodic\n1\n1 2 3\n0\n$EndPeriodic\n") == "periodic");
  }
}

TEST_CASE("the names of markers stay distinct, or are refused") {
  for (const std::string& text :
       {with(su2, "ground floor", "floor"), with(gmsh2, "ground floor", "floor"),
        seed("gmsh_binary/gmsh-4.1.msh")}) {
    const std::string cyrillic = with(text, "floor", "\xef\xee\xeb");
    check_refusals(read_any_mesh, {{cyrillic, "--encoding"}});
    CHECK(mesh_file_of(cyrillic, "windows-1251").mesh.markers.at(0).name == "пол");
  }
  check_house(with(gmsh2, "inside", "\xef\xee\xeb"));
  const CellMesh mesh =
      mesh_of(with(with(su2, "ground floor", "7%up % a comment"), "=7", "=7%down"));
  CHECK(mesh.markers.at(0).name == "7%up");
  CHECK(mesh.markers.at(1).name == "7%down");
}

TEST_CASE("faulty SU2 meshes are refused at their line") {
  check_refusals(
      read_any_mesh,
      {{"x,y\n1,2\n", "f:1: the file starts with \"x,y\", and is neither an SU2 mesh"},
       {"\x89HDF\r\n", "CGNS"},
       {with(su2, "% A house", "NZONE= 2"), "f:1: multi-zone"},
       {std::string(su2) + su2, "f:22: multi-zone"},
       {with(su2, "NDIME= 2", "NDIME= 4"), "f:2: 4 is out of range for NDIME"},
       {with(su2, "NDIME= 2", "NDIME= 3"), "f:4: a 2-D element cannot be a cell of a 3-D mesh"},
       {with(su2, "5 3 2 4", "13 3 2 4"), "f:5: prisms"},
       {with(su2, "5 3 2 4", "14 3 2 4"), "f:5: pyramids"},
       {with(su2, "5 3 2 4", "7 3 2 4"), "f:5: element type 7 is unknown"},
       {with(su2, "% A house", "AOA_OFFSET= 1,5"), "f:1: expected AOA_OFFSET"},
       {with(with(su2, "0 0 0", "0 0 0.5"), "1 1\n", "1 1 0.7\n"), "f:9: the points have a third"},
       {"(1 \"meshio 5\")\n", "ANSYS Fluent"},
       {with(su2, "5 3 2 4", "5 3 2 5"), "f:5: point index 5 is out of range"},
       {with(su2, "3 4 3", "3 -4 3"), "f:19: -4 is out of range"},
       {with(su2, "NELEM= 2", "NELEM= 1"), "f:5: expected KEY="},
       {with(su2, "NELEM= 2", "NELEM= 3"), "f:6: expected an element type"},
       {with(su2, "NPOIN= 5", "NPOIN= 2000000000"), "f:6: 2000000000 points cannot fit"},
       {with(su2, "5e-1", "nan"), "f:11: \"nan\" is not finite"},
       {with(su2, "5e-1", "1e999"), "f:11: \"1e999\" is not finite"},
       {with(su2, "5e-1", "0,5"), "decimal point"},
       {with(su2, "5 3 2 4", "5;3;2;4"), "only blanks between them"},
       {with(su2, "NMARK= 2", "NMARK= 1"), "f:16: this marker is beyond"},
       {with(su2, "ground floor", "SEND_RECEIVE"), "f:13: SEND_RECEIVE"}});
}

TEST_CASE("faulty Gmsh meshes are refused at their line") {
  check_refusals(
      read_any_mesh,
      {{with(gmsh4, "4.1 0", "4.1 1"), "a binary file has the integer 1 here"},
       {with(gmsh2, "2.2 0 8", "2.2 1 4"), "f:2: a data size of 4"},
       {binary_triangle<std::int64_t>(std::endian::native, NAN),
        "f: before byte 187: nan is not finite"},
       {binary_triangle<std::int64_t>(std::endian::native, 3, 8), "node 8 is not in $Nodes"},
       {std::string(gmsh2) + gmsh2, "f:29: a second mesh"},
       {with(gmsh4, "4.1 0", "4 0"), "f:2: Gmsh format version \"4\""},
       {with(gmsh2, "$Nodes", "$Nodes;;"), "f:9: \"$Nodes;;\" has a comma or semicolon"},
       {"$NOD\n0\n$ENDNOD\n", "f:1: Gmsh format version \"1\""},
       {with(gmsh4, "$Comments", "$PartitionedEntities"), "f:4: partitioned"},
       {with(gmsh4, "2 1 2 1\n", "2 1 34 1\n"), "f:45: element type 34 is unknown"},
       {with(gmsh4, "2 1 2 1\n", "2 1 9 1\n"), "f:46: the line ends where a node tag"},
       {with(gmsh2, "8 2 2", "8 13 2"), "f:26: prisms"},
       {with(gmsh2, "ground floor", "7"), "physical group 7 has no name"},
       {with(gmsh2, "8 2 2", "8 6 2"), "f:26: prisms"},
       {with(gmsh2, "8 2 2", "8 7 2"), "f:26: pyramids"},
       {with(gmsh2, "8 7 9", "8 7 11"), "f:26: node 11 is not in $Nodes"},
       {with(gmsh2, "8 7 9", "8 7 9 10"), "f:26: unexpected \"10\""},
       {with(gmsh2, "8 0 1 3", "7 0 1 3"), "f:9: two nodes have the tag 7"},
       {with(gmsh2, "1.5 3", "1.5 3.001"), "plane z = constant"},
       {with(gmsh2, "1.5 3", "inf 3"), "f:15: \"inf\" is not finite"},
       {with(gmsh2, "$Nodes\n5", "$Nodes\n4"), "f:15: expected $EndNodes"},
       {with(gmsh2, "$Nodes\n5", "$Nodes\n99999999999"), "f:10: 99999999999 nodes cannot fit"},
       {with(gmsh4, "2 5 7 90", "2 6 7 90"), "f:20: this promises 6 nodes"},
       {with(with(gmsh4, "2 1 3 1", "0 1 15 1"), "2 1 2 1\n", "0 1 15 1\n"), "no 2-D or 3-D"}});
}

TEST_CASE("a mesh that is cut short is refused") {
  check_prefixes(read_any_mesh, su2, "\n");
  check_prefixes(read_any_mesh, gmsh2, "\n");
  check_prefixes(read_any_mesh, gmsh4, "\n");
  check_prefixes(read_any_mesh, seed("gmsh_binary/gmsh-2.2.msh"), "\n");
  check_prefixes(read_any_mesh, seed("gmsh_binary/gmsh-4.1.msh"), "\n");
}

TEST_CASE("public meshes have their published sizes" * doctest::skip(lacks_public_data())) {
  for (const char* name : {"mesh/insulated-2.2.msh", "mesh/insulated-4.1.msh"}) {
    const CellMesh mesh = read_mesh(public_data(name)).mesh;
    REQUIRE(mesh.cells.shapes == std::vector(111, Shape::triangle));
    CHECK(area_of_triangles(mesh) == doctest::Approx(27.85436398).epsilon(1e-9));
    REQUIRE(mesh.markers.size() == 1);
    CHECK(mesh.markers[0].name == "convection");
    CHECK(mesh.markers[0].faces.shapes.size() == 21);
  }
  const CellMesh wing = read_mesh(public_data("mesh/mesh_NACA0012_inv.su2")).mesh;
  CHECK(wing.point_count() == 5233);
  CHECK(wing.cells.shapes.size() == 10216);
  REQUIRE(wing.markers.size() == 2);
  CHECK(wing.markers[0].name == "airfoil");
  CHECK(wing.markers[0].faces.shapes.size() == 200);
}

}  // namespace
}  // namespace scfree::io::test
