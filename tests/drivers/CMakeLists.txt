# Other vendors' drivers: mocks of them on PoCL, and Intel's real one for CPUs.
find_package(OpenCL REQUIRED)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

add_library(scfree_mock MODULE mock/buffers.cpp mock/devices.cpp mock/kernels.cpp mock/layer.cpp)
target_include_directories(scfree_mock PRIVATE .. ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(scfree_mock PRIVATE CL_TARGET_OPENCL_VERSION=300)
scfree_enable_warnings(scfree_mock)

add_executable(test_drivers
  ../faults/small_runs.cpp test_fitting.cpp test_miscompiles.cpp test_patterns.cpp
  test_unlike_ranks.cpp test_zero_copy.cpp)
target_link_libraries(test_drivers PRIVATE scfree_test_main scfree::tested)
scfree_enable_warnings(test_drivers)
scfree_share_headers(test_drivers COLD)
add_dependencies(test_drivers scfree_mock scfree_cli)

set(commands Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/commands.py $<TARGET_FILE:scfree_cli>)
set(check scfree_cli devices --check)

# add_driver_test(NAME ENVIRONMENT [CONFIGURATIONS Thorough] COMMAND ...)
function(add_driver_test name environment)
  add_test(NAME ${name} ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 1800)
endfunction()

foreach(profile intel amd mali adreno old-nvidia)
  set(mocked OPENCL_LAYERS=$<TARGET_FILE:scfree_mock> MOCK_PROFILE=${profile})
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${profile})
  # A GPU's kernels take PoCL long to optimize, so only the thorough suite does that.
  set(quickly ${mocked} POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable SCFREE_CACHE_DIR=${folder} MOCK_SOURCES=${folder}/sources)
  add_driver_test(patterns_as_${profile} "${quickly}" COMMAND test_drivers --source-file-exclude=*miscompiles*)
  add_driver_test(solvers_as_${profile} "${quickly}" COMMAND ${commands})
  set_tests_properties(solvers_as_${profile} PROPERTIES DEPENDS patterns_as_${profile} FIXTURES_SETUP ${profile}_sources)
  add_driver_test(check_as_${profile} "${mocked}" CONFIGURATIONS Thorough COMMAND ${check})
  add_driver_test(discrete_as_${profile} "${mocked}" CONFIGURATIONS Thorough COMMAND ${commands} --device=discrete)
endforeach()
add_driver_test(miscompiles "OPENCL_LAYERS=$<TARGET_FILE:scfree_mock>;MOCK_PROFILE=intel;POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable"
  COMMAND test_drivers --source-file=*miscompiles*)
if(SCFREE_MPI)
  add_test_on_ranks(unlike_ranks 2 $<TARGET_FILE:test_drivers> --no-skip "--test-suite=unlike ranks")
  set_property(TEST unlike_ranks APPEND PROPERTY ENVIRONMENT
    OPENCL_LAYERS=$<TARGET_FILE:scfree_mock> MOCK_PROFILE=intel POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable)
endif()
add_driver_test(check "" COMMAND ${check})

# Its back end for SPIR-V is in Clang from version 20.
find_program(SCFREE_GPU_CLANG NAMES clang-22 clang-21 clang-20)
if(SCFREE_GPU_CLANG)
  add_test(NAME cross_compile COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/cross_compile.py
    ${SCFREE_GPU_CLANG} ${CMAKE_CURRENT_BINARY_DIR}/amd/sources)
  set_tests_properties(cross_compile PROPERTIES FIXTURES_REQUIRED amd_sources)
else()
  message(STATUS "Kernels are not compiled for amdgcn and SPIR-V: that needs Clang 20")
endif()

set(SCFREE_INTEL_OPENCL "" CACHE FILEPATH "libintelocl.so, of Intel's OpenCL runtime for CPUs")
if(NOT SCFREE_INTEL_OPENCL)
  message(STATUS "The tests on Intel's OpenCL are left out: SCFREE_INTEL_OPENCL is not set")
  return()
endif()
set(vendors ${CMAKE_CURRENT_BINARY_DIR}/vendors)
foreach(folder intel both)
  file(WRITE ${vendors}/${folder}/intel.icd "${SCFREE_INTEL_OPENCL}\n")
endforeach()
file(COPY /etc/OpenCL/vendors/pocl.icd DESTINATION ${vendors}/both)
set(on_intel OCL_ICD_VENDORS=${vendors}/intel)
add_driver_test(patterns_on_intel "${on_intel}" COMMAND test_drivers --source-file=*test_patterns*)
add_driver_test(solvers_on_intel "${on_intel}" COMMAND ${commands} --device=fused)
add_driver_test(two_platforms OCL_ICD_VENDORS=${vendors}/both COMMAND test_drivers --no-skip "--test-suite=two platforms")
add_driver_test(check_on_intel "${on_intel}" CONFIGURATIONS Thorough COMMAND ${check})
foreach(profile intel amd mali adreno old-nvidia)
  add_driver_test(solvers_on_intel_as_${profile} "${on_intel};OPENCL_LAYERS=$<TARGET_FILE:scfree_mock>;MOCK_PROFILE=${profile}"
    CONFIGURATIONS Thorough COMMAND ${commands})
endforeach()
