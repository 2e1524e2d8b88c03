find_package(nlohmann_json REQUIRED)
pkg_check_modules(zip_writer REQUIRED IMPORTED_TARGET libzip)

scfree_add_test(binary_formats test_commands.cpp test_hdf5.cpp test_npz.cpp test_parquet.cpp
  LINK scfree_tested_io scfree_format_modules nlohmann_json::nlohmann_json PkgConfig::zip_writer
  COMPILE IDLE)
add_dependencies(test_binary_formats scfree_cli)
target_compile_definitions(test_binary_formats PRIVATE
  SCFREE_BINARY_FILES="${CMAKE_CURRENT_SOURCE_DIR}/files" SCFREE_HAS_MPI=$<BOOL:${SCFREE_MPI}>)
set_tests_properties(binary_formats PROPERTIES
  ENVIRONMENT "${launcher_environment};MPIEXEC=${MPIEXEC_EXECUTABLE}"
  ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin")
