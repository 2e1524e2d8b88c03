find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)

# These are preloaded into the programs under test.
foreach(disguise as_gpu network_disk)
  add_library(scfree_${disguise} MODULE ${disguise}.cpp)
  target_link_libraries(scfree_${disguise} PRIVATE ${CMAKE_DL_LIBS})
  scfree_enable_warnings(scfree_${disguise})
endforeach()
target_include_directories(scfree_as_gpu PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(scfree_as_gpu PRIVATE CL_TARGET_OPENCL_VERSION=120)

scfree_add_test(reliability
  loops.cpp simulated_kernels.cpp test_full_disk.cpp test_lost_device.cpp test_oclgrind.cpp
  test_runtimes.cpp test_signals.cpp test_soak.cpp
  LINK scfree::scfree nlohmann_json::nlohmann_json Threads::Threads)
add_dependencies(test_reliability scfree_cli scfree_as_gpu scfree_faulty_driver scfree_network_disk)
scfree_add_thorough_suite(reliability soak)
scfree_add_thorough_suite(reliability oclgrind_thorough)

scfree_add_test(process loops.cpp test_process.cpp LINK scfree::scfree Threads::Threads)

add_test(NAME oclgrind COMMAND test_reliability --no-skip --test-suite=oclgrind)
set_tests_properties(oclgrind PROPERTIES
  SKIP_REGULAR_EXPRESSION "skipped: there is no oclgrind" TIMEOUT 900)
if(SCFREE_MPI)
  add_test_on_ranks(forked_ranks 2 $<TARGET_FILE:test_process> --no-skip "--test-suite=forked ranks")
  add_test(NAME launched_signals COMMAND test_reliability --no-skip --test-suite=launched)
  set_tests_properties(launched_signals PROPERTIES
    ENVIRONMENT "${launcher_environment};MPIEXEC=${MPIEXEC_EXECUTABLE}" TIMEOUT 900)
endif()
