# The files that the drivers read and write.
find_package(FastFloat REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(PNG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(compression REQUIRED IMPORTED_TARGET GLOBAL libisal libzstd)
pkg_check_modules(pictures REQUIRED IMPORTED_TARGET GLOBAL libexif libjpeg)
pkg_check_modules(tiff REQUIRED IMPORTED_TARGET GLOBAL libtiff-4>=4.5)
add_library(scfree_io STATIC
  binary/array_grid.cpp
  binary/array_layout.cpp
  binary/array_table.cpp
  binary/binary_table.cpp
  binary/checked_table.cpp
  binary/dataset_choice.cpp
  binary/flat_files.cpp
  binary/formats.cpp
  binary/npy_header.cpp
  binary/picks.cpp
  file/compression.cpp
  file/input_file.cpp
  file/module.cpp
  file/normal_forms.cpp
  file/text_encoding.cpp
  file/unicode.cpp
  grid/generated_grid.cpp
  grid/grid_reader.cpp
  grid/grid_writer.cpp
  grid/square_grid.cpp
  grid/text_grid.cpp
  picture/jpeg_reader.cpp
  picture/pgm_reader.cpp
  picture/picture.cpp
  picture/picture_grid.cpp
  picture/png_encoder.cpp
  picture/png_reader.cpp
  table/column_list.cpp
  table/column_selection.cpp
  table/generated_table.cpp
  table/sharded_table.cpp
  table/table_reader.cpp
  table/table_writer.cpp
  text/cell.cpp
  text/cell_checks.cpp
  text/escaping.cpp
  text/notation.cpp
  text/numeric_header.cpp
  text/record_reader.cpp
  text/column_statistics.cpp
  text/text_layout.cpp
  text/text_sample.cpp
  text/text_survey.cpp
  text/text_table.cpp)
target_include_directories(scfree_io PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(scfree_io PUBLIC scfree::scfree fmt::fmt Threads::Threads FastFloat::fast_float
  PRIVATE ICU::uc PkgConfig::compression PkgConfig::pictures PNG::PNG)
scfree_enable_warnings(scfree_io)
scfree_share_headers(scfree_io)
scfree_join_sources(scfree_io EXCEPT binary/npy_header.cpp file/atomic_file.cpp text/record_reader.cpp)
add_subdirectory(binary)
target_link_libraries(scfree_io PRIVATE scfree_format_modules)

# Meshes, particles and graphs in files.
add_library(scfree_irregular_io STATIC
  atoms/lammps_header.cpp
  atoms/lammps_reader.cpp
  atoms/lammps_style.cpp
  atoms/lammps_types.cpp
  atoms/particles.cpp
  atoms/xyz_comment.cpp
  atoms/xyz_reader.cpp
  atoms/xyz_writer.cpp
  graph/adjacency.cpp
  graph/edge_columns.cpp
  graph/edge_list.cpp
  graph/edge_list_checks.cpp
  graph/edge_weights.cpp
  graph/graph.cpp
  graph/graph_assembly.cpp
  graph/graph_metadata.cpp
  graph/list_fields.cpp
  graph/list_graph.cpp
  graph/list_layout.cpp
  graph/matrix_market.cpp
  graph/name_table.cpp
  graph/rmat_graph.cpp
  graph/vertex_keys.cpp
  graph/vertex_list.cpp
  mesh/cell_mesh.cpp
  mesh/gmsh_fields.cpp
  mesh/gmsh_model.cpp
  mesh/gmsh_reader.cpp
  mesh/mesh_formats.cpp
  mesh/mesh_reader.cpp
  mesh/su2_reader.cpp
  sorted_ids.cpp
  text/line_scanner.cpp)
target_link_libraries(scfree_irregular_io PUBLIC scfree_io)
scfree_enable_warnings(scfree_irregular_io)
scfree_share_headers(scfree_irregular_io)
scfree_join_sources(scfree_irregular_io WHOLE)
