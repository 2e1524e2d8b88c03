add_test(NAME package COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_installed" "${PROJECT_BINARY_DIR}")
set(parts HAS_MPI=$<BOOL:${SCFREE_MPI}> HAS_TRANSLATOR=$<TARGET_EXISTS:scfree_translate>
  HAS_PARQUET=$<TARGET_EXISTS:scfree_parquet>)
set_tests_properties(package PROPERTIES RESOURCE_LOCK install ENVIRONMENT
  "${launcher_environment};MPIEXEC=${MPIEXEC_EXECUTABLE};CXX=${CMAKE_CXX_COMPILER};${parts}")

add_test(NAME package_fetched COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_fetched")
add_test(NAME package_cuda_loader
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_cuda_loader" $<TARGET_FILE:scfree_cli>
          $<TARGET_FILE:test_process>)
set_tests_properties(package_cuda_loader PROPERTIES SKIP_RETURN_CODE 77)
scfree_skip_kernel_optimizer(package package_fetched package_cuda_loader)
