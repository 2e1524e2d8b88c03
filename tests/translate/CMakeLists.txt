enable_language(C)
find_package(nlohmann_json REQUIRED)
set(SCFREE_RANDOM_LOOPS "1;12" CACHE STRING "The seed of the translator's random test loops, and how many")

add_executable(random_loops random_loops.cpp)
target_link_libraries(random_loops PRIVATE scfree_translator)
scfree_enable_warnings(random_loops)
scfree_share_headers(random_loops IDLE)
add_custom_command(OUTPUT random.c COMMAND random_loops ${SCFREE_RANDOM_LOOPS} random.c DEPENDS random_loops)

set(programs programs/checked.c programs/clustering.c programs/geometry.c programs/integers.c
  programs/ranks.c programs/statistics.c programs/walks.c "${CMAKE_CURRENT_BINARY_DIR}/random.c")

# The oracle: the same files, built by the C compiler.
add_library(originals MODULE ${programs})
target_compile_options(originals PRIVATE -O1 -ffp-contract=off -w)
target_link_libraries(originals PRIVATE m)
target_link_options(originals PRIVATE -Wl,-Bsymbolic)

add_library(translations STATIC)
scfree_translate(translations ${programs})
target_compile_options(translations PRIVATE -O1 -w)

scfree_add_test(translated test_failures.cpp test_programs.cpp test_random_loops.cpp test_ranks.cpp
  LINK translations scfree::scfree COMPILE IDLE)
add_dependencies(test_translated originals)
target_compile_definitions(test_translated PRIVATE ORIGINALS="$<TARGET_FILE_NAME:originals>")
set_target_properties(test_translated PROPERTIES BUILD_RPATH "$ORIGIN")

# A process has one runtime for translated code, which the environment sets up.
set_tests_properties(translated PROPERTIES ENVIRONMENT "SCFREE_DEVICE=cpu;SCFREE_CPU_THREADS=3")
function(add_setup name)
  add_test(NAME translated_${name} COMMAND test_translated)
  set_tests_properties(translated_${name} PROPERTIES ENVIRONMENT "${ARGN}" TIMEOUT 900)
  scfree_skip_kernel_optimizer(translated_${name})
  if(NOT name STREQUAL discrete)
    set_tests_properties(translated_${name} PROPERTIES DEPENDS translated_discrete)
  endif()
endfunction()
add_setup(narrow_lanes SCFREE_DEVICE=cpu SCFREE_DISABLE=avx2 SCFREE_SCHEDULER=dynamic SCFREE_CHUNK=7)
add_setup(discrete SCFREE_DEVICE=discrete SCFREE_CPU_THREADS=0)
add_setup(fused SCFREE_DEVICE=fused SCFREE_CPU_THREADS=0)
add_setup(discrete_mixed SCFREE_DEVICE=discrete SCFREE_CPU_THREADS=1 SCFREE_SCHEDULER=static-even)
add_setup(fused_mixed SCFREE_DEVICE=fused SCFREE_CPU_THREADS=1 SCFREE_SCHEDULER=static-even)
if(SCFREE_MPI)
  add_test_on_ranks(translated_on_3_ranks 3 $<TARGET_FILE:test_translated> --source-file=*test_ranks*)
  set_property(TEST translated_on_3_ranks APPEND PROPERTY ENVIRONMENT
    SCFREE_DEVICE=discrete SCFREE_CPU_THREADS=1 SCFREE_SCHEDULER=static-even)
  set_tests_properties(translated_on_3_ranks PROPERTIES DEPENDS translated_discrete)
  scfree_skip_kernel_optimizer(translated_on_3_ranks)
  add_test_on_ranks(translated_on_2_ranks 2 $<TARGET_FILE:test_translated>)
  set_property(TEST translated_on_2_ranks APPEND PROPERTY ENVIRONMENT SCFREE_DEVICE=cpu SCFREE_CPU_THREADS=1)
endif()

scfree_add_test(translator test_analysis.cpp test_command.cpp test_refusals.cpp
  matlab/test_front_end.cpp
  LINK scfree_translator nlohmann_json::nlohmann_json COMPILE IDLE)
add_dependencies(test_translator scfree_translate)
set_tests_properties(translator PROPERTIES
  ENVIRONMENT "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER};INCLUDE=${PROJECT_SOURCE_DIR}/include;LIBRARY=$<TARGET_FILE_DIR:scfree>"
  ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:$<TARGET_FILE_DIR:scfree_translate>")

add_subdirectory(matlab)
