# Meshes, particles and graphs in files.
add_library(scfree_irregular_io STATIC
  cell_mesh.cpp
  edge_columns.cpp
  edge_list.cpp
  for_each_part.cpp
  gmsh_fields.cpp
  gmsh_model.cpp
  gmsh_reader.cpp
  graph.cpp
  lammps_header.cpp
  lammps_reader.cpp
  lammps_style.cpp
  lammps_types.cpp
  line_scanner.cpp
  matrix_market.cpp
  mesh_formats.cpp
  mesh_reader.cpp
  particles.cpp
  sorted_ids.cpp
  su2_reader.cpp
  xyz_comment.cpp
  xyz_reader.cpp
  xyz_writer.cpp)
target_link_libraries(scfree_irregular_io PUBLIC scfree_io)
scfree_enable_warnings(scfree_irregular_io)
scfree_share_headers(scfree_irregular_io)
scfree_join_sources(scfree_irregular_io)
