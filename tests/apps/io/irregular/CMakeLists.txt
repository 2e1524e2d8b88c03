find_package(ZLIB REQUIRED)
scfree_add_test(irregular_io test_graph_meaning.cpp test_graphs.cpp test_meshes.cpp
  test_particles.cpp
  LINK scfree_tested_io PkgConfig::compression ZLIB::ZLIB)
target_compile_definitions(test_irregular_io PRIVATE
  SCFREE_FUZZ_SEEDS="${PROJECT_SOURCE_DIR}/tests/fuzz/seeds")
