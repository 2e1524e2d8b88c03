scfree_add_test(ranks test_ranks.cpp LINK scfree::scfree)
if(NOT SCFREE_MPI)
  return()
endif()

add_executable(test_callers_mpi test_callers_mpi.cpp)
target_link_libraries(test_callers_mpi PRIVATE scfree::scfree doctest::doctest MPI::MPI_CXX)
target_compile_options(test_callers_mpi PRIVATE $<$<CONFIG:Release>:-O1>)
scfree_enable_warnings(test_callers_mpi)

function(add_test_on_ranks name ranks)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${launcher_environment}" TIMEOUT 900)
endfunction()

foreach(ranks 2 3 4)
  add_test_on_ranks(on_${ranks}_ranks ${ranks} $<TARGET_FILE:test_ranks>)
  # The run on one rank builds the kernels.
  set_tests_properties(on_${ranks}_ranks PROPERTIES DEPENDS ranks)
endforeach()
add_test_on_ranks(long_messages 2 $<TARGET_FILE:test_ranks> --no-skip "--test-suite=long messages")
add_test_on_ranks(callers_mpi 4 $<TARGET_FILE:test_callers_mpi>)
add_test_on_ranks(early_exit 3 $<TARGET_FILE:test_ranks> --no-skip "--test-suite=early exit")
