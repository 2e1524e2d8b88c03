find_package(doctest REQUIRED)
find_package(rapidcheck REQUIRED)

add_library(scfree_test_main STATIC main.cpp)
target_include_directories(scfree_test_main PUBLIC .)
target_link_libraries(scfree_test_main PUBLIC doctest::doctest fmt::fmt ${CMAKE_DL_LIBS})
scfree_share_headers(scfree_test_main COLD)

# scfree_add_test(NAME SOURCES... [APART SOURCES...] LINK LIBRARIES... [COMPILE KIND...]) builds the
# doctest program test_NAME. The sources after APART are never joined with others. KIND is for
# scfree_share_headers, and by default COLD.
function(scfree_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "APART;LINK;COMPILE")
  add_executable(test_${name} ${test_UNPARSED_ARGUMENTS} ${test_APART})
  target_link_libraries(test_${name} PRIVATE scfree_test_main ${test_LINK})
  scfree_enable_warnings(test_${name})
  if(NOT DEFINED test_COMPILE)
    set(test_COMPILE COLD)
  endif()
  scfree_share_headers(test_${name} ${test_COMPILE})
  scfree_join_sources(test_${name} EXCEPT ${test_APART})
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endfunction()

# scfree_skip_program_cache(NAMES...) is for tests that build large kernels in few runtimes. PoCL
# then compiles them for their size of group, as it does for users, and every runtime takes 0.1 s more.
function(scfree_skip_program_cache)
  set_property(TEST ${ARGN} APPEND PROPERTY ENVIRONMENT
    SCFREE_CACHE_DIR=/dev/null POCL_WORK_GROUP_SPECIALIZATION=1)
endfunction()

# scfree_skip_kernel_optimizer(NAMES...) is for tests that build many kernels, and hardly run them.
function(scfree_skip_kernel_optimizer)
  set_property(TEST ${ARGN} APPEND PROPERTY ENVIRONMENT POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable)
endfunction()

# scfree_limit_device_memory(NAMES...) is for tests that make many batchers. Each reserves a share of
# PoCL's memory for its cache, and ASan takes its time over every gigabyte.
function(scfree_limit_device_memory)
  set_property(TEST ${ARGN} APPEND PROPERTY ENVIRONMENT POCL_MEMORY_LIMIT=1)
endfunction()

# scfree_add_gpu_suite(NAME) runs the cases of test_NAME that only a GPU is quick enough for.
function(scfree_add_gpu_suite name)
  add_test(NAME ${name}_on_gpu COMMAND test_${name} --no-skip --test-suite=gpu)
  set_tests_properties(${name}_on_gpu PROPERTIES
    SKIP_REGULAR_EXPRESSION "skipped: there is no GPU" TIMEOUT 900)
endfunction()

# scfree_add_thorough_suite(NAME SUITE) runs cases of test_NAME under `ctest -C Thorough` only.
function(scfree_add_thorough_suite name suite)
  add_test(NAME ${name}_${suite} CONFIGURATIONS Thorough
    COMMAND test_${name} --no-skip --test-suite=${suite})
endfunction()

# Open MPI otherwise refuses root and more ranks than cores, looks for networks for 0.2 s, and binds
# each of 2 ranks to one core, where its device and its threads take turns.
set(launcher_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_pml=ob1 OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none)

add_subdirectory(schedule)
add_subdirectory(device)
add_subdirectory(memory)
add_subdirectory(engine)
add_subdirectory(patterns)
add_subdirectory(cluster)
add_subdirectory(faults)
if(SCFREE_SANITIZE)
  add_subdirectory(races)
endif()
if(TARGET scfree::translate)
  add_subdirectory(translate)
endif()
if(SCFREE_BUILD_APPS)
  add_subdirectory(apps)
  add_subdirectory(drivers)
  add_subdirectory(fuzz)
  add_subdirectory(reliability)
  add_subdirectory(docs)
  add_subdirectory(package)
endif()
