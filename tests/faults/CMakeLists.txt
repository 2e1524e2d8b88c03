find_package(OpenCL REQUIRED)

add_library(scfree_faulty_driver SHARED faulty_driver.cpp)
target_include_directories(scfree_faulty_driver PRIVATE .. ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(scfree_faulty_driver PRIVATE CL_TARGET_OPENCL_VERSION=200)
target_link_libraries(scfree_faulty_driver PRIVATE ${CMAKE_DL_LIBS})
scfree_enable_warnings(scfree_faulty_driver)

# The driver comes first, so that its functions are found first.
scfree_add_test(faults small_runs.cpp test_faults.cpp test_recovery_log.cpp
  LINK scfree_faulty_driver scfree::tested)
scfree_add_thorough_suite(faults thorough)

add_test(NAME faults_on_two_devices COMMAND test_faults --no-skip "--test-suite=two devices")
set_tests_properties(faults_on_two_devices PROPERTIES
  ENVIRONMENT "POCL_DEVICES=pthread pthread" DEPENDS faults TIMEOUT 900)
scfree_limit_device_memory(faults faults_on_two_devices)
if(SCFREE_MPI)
  add_test_on_ranks(faults_on_3_ranks 3 $<TARGET_FILE:test_faults> "--test-case-exclude=so it is*"
    --source-file=*test_faults*)
  set_tests_properties(faults_on_3_ranks PROPERTIES DEPENDS faults)
  scfree_limit_device_memory(faults_on_3_ranks)
endif()
