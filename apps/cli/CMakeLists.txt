find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(scfree_cli
  apply_command.cpp
  candidates.cpp
  command.cpp
  console.cpp
  coulomb_command.cpp
  device_check.cpp
  devices_command.cpp
  driver.cpp
  em_command.cpp
  euler_command.cpp
  example_grids.cpp
  graph_flags.cpp
  grid_input.cpp
  grid_output.cpp
  heat3d_command.cpp
  hotspot_command.cpp
  ignore_flag.cpp
  input.cpp
  jacobi_command.cpp
  kmeans_command.cpp
  layout.cpp
  main.cpp
  moldyn_command.cpp
  moldyn_model.cpp
  pagerank_command.cpp
  pca_command.cpp
  pictures.cpp
  points.cpp
  signals.cpp
  sobel_command.cpp
  stepping.cpp
  table_input.cpp
  table_output.cpp
  whole_input.cpp)
set_source_files_properties(command.cpp PROPERTIES COMPILE_DEFINITIONS SCFREE_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, and these libraries' templates are slow to optimize fully.
scfree_share_headers(scfree_cli COLD)
scfree_join_sources(scfree_cli)
target_link_libraries(scfree_cli PRIVATE scfree_coulomb scfree_em scfree_euler scfree_io
  scfree_irregular_io scfree_kmeans scfree_model scfree_moldyn
  scfree_pagerank scfree_pca scfree_plot
  scfree_stencils scfree_tensor CLI11::CLI11 hwy::hwy nlohmann_json::nlohmann_json)
scfree_enable_warnings(scfree_cli)

file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(scfree_cli PROPERTIES
  OUTPUT_NAME scfree
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
  INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
install(TARGETS scfree_cli)
