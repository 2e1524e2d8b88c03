scfree_add_test(reduction
  reduction/test_operations.cpp
  LINK scfree::tested rapidcheck)

scfree_add_test(exactly_once reduction/test_exactly_once.cpp LINK scfree::tested)
scfree_add_test(automatic reduction/test_automatic.cpp LINK scfree::tested)
set_tests_properties(automatic PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: there is no GPU")
scfree_add_test(layout reduction/test_layout.cpp language/test_output_analysis.cpp LINK scfree::tested_objects)
scfree_add_test(errors reduction/test_errors.cpp LINK scfree::tested)
scfree_add_test(language
  language/test_block_functions.cpp
  language/test_constants.cpp
  language/test_lanes.cpp
  language/test_parameters.cpp
  language/test_plain_loops.cpp
  APART language/test_names.cpp  # It repeats names of test_parameters.cpp on purpose.
  LINK scfree::tested rapidcheck
  COMPILE HOT)  # They are about what the optimizer does.
scfree_add_test(meaning language/test_checks.cpp language/test_meaning.cpp language/test_outputs.cpp
  APART language/test_hidden_names.cpp
  LINK scfree::tested)
scfree_limit_device_memory(meaning)
scfree_add_test(random language/test_random.cpp LINK scfree::tested)

function(add_refusal case message)
  string(TOLOWER refuses_${case} name)
  add_test(NAME ${name} COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -D${case}
    -Wfatal-errors -I${PROJECT_SOURCE_DIR}/include -x c++ ${CMAKE_CURRENT_SOURCE_DIR}/language/refused.txt)
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "error[^\n]*(${message})")
endfunction()
add_refusal(LONG_TO_INT "would truncate the emitted value")
add_refusal(FLOAT_TO_LONG "would truncate the emitted value")
add_refusal(OTHER_SIGN "differ in sign")
add_refusal(ASSIGNED_READ "discards qualifiers|no viable overloaded")
add_refusal(BRANCH_ON_LANES "write select")
add_refusal(CAST_OF_LANES "cast it to a capitalized type")
add_refusal(PLAIN_SUM_OF_LANES "give it a capitalized type")
add_refusal(WHOLE_EXPONENT "write 2.0f in place of 2")
add_refusal(WRONG_TOTALS "second parameter does not suit")
add_subdirectory(identity)

add_library(scfree_weighing STATIC stencil/weighing.cpp)
target_link_libraries(scfree_weighing PUBLIC scfree::tested scfree_test_main)
target_compile_options(scfree_weighing PRIVATE $<$<CONFIG:Release>:-O1>)
scfree_enable_warnings(scfree_weighing)
scfree_add_test(stencil_shapes stencil/test_shapes.cpp LINK scfree_weighing)
scfree_add_gpu_suite(stencil_shapes)
scfree_add_test(stencil_language stencil/test_language.cpp LINK scfree_weighing)
scfree_skip_program_cache(stencil_language)
scfree_add_test(stencil_branches stencil/test_branches.cpp LINK scfree::tested)
scfree_add_test(stencil_slabs stencil/test_slabs.cpp LINK scfree_weighing)
scfree_add_gpu_suite(stencil_slabs)
scfree_add_test(stencil_geometry stencil/test_geometry.cpp LINK scfree::tested_objects)

scfree_add_test(meshes mesh/test_meshes.cpp mesh/test_particles.cpp LINK scfree::tested)
scfree_add_gpu_suite(meshes)

scfree_add_test(batches batch/test_batches.cpp LINK scfree::tested)
scfree_add_test(batch_accounts batch/test_accounts.cpp LINK scfree::tested_objects)

scfree_add_test(reproducible reproducible/test_arithmetic.cpp reproducible/test_exact_sums.cpp
  LINK scfree::tested)
scfree_add_test(fusing_compiler reproducible/test_fusing_compiler.cpp LINK scfree::tested)
scfree_compile_freely(test_fusing_compiler -O3 -march=native)
set_target_properties(test_fusing_compiler PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
# A source's options come after those of the libraries that it links.
set_source_files_properties(reproducible/test_fusing_compiler.cpp PROPERTIES
  COMPILE_OPTIONS -ffp-contract=fast)

# PoCL reads its devices from the environment once, so these cases need a process of their own.
add_test(NAME two_devices COMMAND test_exactly_once --no-skip "--test-suite=two devices")
set_tests_properties(two_devices PROPERTIES
  ENVIRONMENT "POCL_DEVICES=pthread pthread"
  SKIP_REGULAR_EXPRESSION "skipped: there are not two"
  TIMEOUT 900)
add_test(NAME meshes_on_two_devices COMMAND test_meshes "--test-case=hubs*,particles take*")
set_tests_properties(meshes_on_two_devices PROPERTIES
  ENVIRONMENT "POCL_DEVICES=pthread pthread;SCFREE_OPENCL_DEVICE=0,1"
  SKIP_REGULAR_EXPRESSION "there is no OpenCL device 1"
  DEPENDS meshes
  TIMEOUT 900)
add_test(NAME batches_on_two_devices COMMAND test_batches "--test-case=threads submit*")
set_tests_properties(batches_on_two_devices PROPERTIES
  ENVIRONMENT "POCL_DEVICES=pthread pthread;SCFREE_OPENCL_DEVICE=0,1"
  SKIP_REGULAR_EXPRESSION "there is no OpenCL device 1"
  DEPENDS batches
  TIMEOUT 900)
add_test(NAME stencils_on_two_devices COMMAND test_stencil_shapes "--test-case=devices match*,*streams*")
set_tests_properties(stencils_on_two_devices PROPERTIES
  ENVIRONMENT "POCL_DEVICES=pthread pthread;SCFREE_OPENCL_DEVICE=0,1"
  SKIP_REGULAR_EXPRESSION "there is no OpenCL device 1"
  DEPENDS stencil_shapes
  TIMEOUT 900)
scfree_limit_device_memory(batches batches_on_two_devices)

add_subdirectory(random)
