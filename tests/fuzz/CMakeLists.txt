# Runs the fuzz targets on their seeds. tools/fuzz builds the same sources with libFuzzer.
find_package(ZLIB REQUIRED)
scfree_add_test(fuzz_seeds entry.cpp targets.cpp test_seeds.cpp ${PROJECT_SOURCE_DIR}/apps/model/model_file.cpp
  LINK scfree_tested_io ZLIB::ZLIB)
target_compile_definitions(test_fuzz_seeds PRIVATE SCFREE_FUZZ_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/seeds")
target_sources(test_fuzz_seeds PRIVATE hdf5_recipe.cpp)
target_link_libraries(test_fuzz_seeds PRIVATE scfree_format_modules PkgConfig::hdf5)
if(TARGET scfree_translator_core)
  target_link_libraries(test_fuzz_seeds PRIVATE scfree_translator_core)
endif()
