# A library of its own, so that it is optimized as the tests are not.
add_library(scfree_euler_reference STATIC reference.cpp)
target_link_libraries(scfree_euler_reference PUBLIC scfree_euler)
scfree_enable_warnings(scfree_euler_reference)
scfree_share_headers(scfree_euler_reference)

find_package(PNG REQUIRED)
scfree_add_test(euler test_dual.cpp test_outputs.cpp test_scheme.cpp test_seams.cpp
  LINK scfree_euler_reference PNG::PNG)

scfree_add_test(euler_solver test_solver.cpp
  LINK scfree_euler_reference scfree_irregular_io)
scfree_add_gpu_suite(euler_solver)

find_package(nlohmann_json REQUIRED)
set(command_on_path "PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin")
scfree_add_test(euler_command test_command.cpp LINK nlohmann_json::nlohmann_json COMPILE IDLE)
add_dependencies(test_euler_command scfree_cli)
set_tests_properties(euler_command PROPERTIES ENVIRONMENT_MODIFICATION "${command_on_path}")

if(SCFREE_MPI)
  foreach(ranks 2 3 4)
    add_test_on_ranks(euler_on_${ranks}_ranks ${ranks} $<TARGET_FILE:test_euler_solver>
      --test-suite=quick)
  endforeach()
  add_test_on_ranks(euler_paths_on_2_ranks 2 $<TARGET_FILE:test_euler_solver> "--test-case=both paths*")
  # The run on one rank builds the kernels.
  set_tests_properties(euler_paths_on_2_ranks PROPERTIES DEPENDS euler_solver)

  add_test(NAME launched_euler COMMAND test_euler_command --no-skip --test-suite=launched)
  set_tests_properties(launched_euler PROPERTIES TIMEOUT 900
    ENVIRONMENT "${launcher_environment};MPIEXEC=${MPIEXEC_EXECUTABLE}"
    ENVIRONMENT_MODIFICATION "${command_on_path}")
endif()
