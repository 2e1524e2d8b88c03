find_package(nlohmann_json REQUIRED)
set(programs_on_path
  "PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin;PATH=path_list_prepend:${PROJECT_BINARY_DIR}/apps/examples")

scfree_add_test(commands test_commands.cpp test_model_commands.cpp test_table_commands.cpp
  LINK nlohmann_json::nlohmann_json COMPILE IDLE)
target_compile_definitions(test_commands PRIVATE
  SCFREE_STORED_MODELS="${PROJECT_SOURCE_DIR}/tests/fuzz/seeds/model")
add_dependencies(test_commands scfree_cli example_histogram example_kmeans_step example_wave)
set_tests_properties(commands PROPERTIES ENVIRONMENT_MODIFICATION "${programs_on_path}")

scfree_add_test(grid_commands test_grid_commands.cpp test_grid_refusals.cpp
  LINK scfree_io nlohmann_json::nlohmann_json COMPILE IDLE)
add_dependencies(test_grid_commands scfree_cli)
set_tests_properties(grid_commands PROPERTIES ENVIRONMENT_MODIFICATION "${programs_on_path}")
scfree_skip_program_cache(commands grid_commands)

scfree_add_test(irregular_commands test_coulomb_command.cpp test_irregular_commands.cpp
  test_moldyn_command.cpp
  test_pagerank_command.cpp
  LINK scfree_irregular_io nlohmann_json::nlohmann_json COMPILE IDLE)
add_dependencies(test_irregular_commands scfree_cli)
set_tests_properties(irregular_commands PROPERTIES ENVIRONMENT_MODIFICATION "${programs_on_path}")

scfree_add_test(same_bits test_same_bits.cpp
  LINK scfree_irregular_io nlohmann_json::nlohmann_json COMPILE IDLE)
add_dependencies(test_same_bits scfree_cli)
target_compile_definitions(test_same_bits PRIVATE SCFREE_PROGRAM="$<TARGET_FILE:scfree_cli>")
scfree_add_gpu_suite(same_bits)
scfree_add_thorough_suite(same_bits matrix)
scfree_skip_program_cache(same_bits)

# compare_with_build(NAME CMAKE_OPTIONS...) makes a whole build, and so is a thorough test.
function(compare_with_build name)
  add_test(NAME same_bits_${name} CONFIGURATIONS Thorough
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_other_build" $<TARGET_FILE:test_same_bits> ${ARGN})
endfunction()
compare_with_build(clang -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_CXX_FLAGS=-march=native -DSCFREE_UNITY=ON)
compare_with_build(native -DCMAKE_CXX_COMPILER=g++ -DCMAKE_CXX_FLAGS=-march=native
  -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON -DSCFREE_UNITY=ON)
compare_with_build(unoptimized -DCMAKE_CXX_COMPILER=g++ -DCMAKE_BUILD_TYPE=None -DSCFREE_UNITY=OFF)

if(SCFREE_MPI)
  scfree_add_test(launched_commands test_launched_commands.cpp
    LINK nlohmann_json::nlohmann_json COMPILE IDLE)
  add_dependencies(test_launched_commands scfree_cli)
  scfree_add_test(launched_grids test_launched_grids.cpp
    LINK scfree_io nlohmann_json::nlohmann_json COMPILE IDLE)
  add_dependencies(test_launched_grids scfree_cli)
  add_test(NAME launched_irregular COMMAND test_irregular_commands --no-skip --test-suite=launched)
  add_test(NAME launched_bits COMMAND test_same_bits --no-skip --test-suite=launched)
  set_tests_properties(launched_bits PROPERTIES DEPENDS same_bits)
  set_tests_properties(launched_commands launched_grids launched_irregular launched_bits PROPERTIES
    ENVIRONMENT "${launcher_environment};MPIEXEC=${MPIEXEC_EXECUTABLE}"
    ENVIRONMENT_MODIFICATION "${programs_on_path}")
  scfree_skip_program_cache(launched_commands launched_grids launched_bits)
endif()
