find_package(Python3 3.10 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(STATUS "The check of the manual is left out: it needs python3")
  return()
endif()

set(prefix "${CMAKE_CURRENT_BINARY_DIR}/installed")
set(options --prefix "${prefix}" --compiler "${CMAKE_CXX_COMPILER}")
if(SCFREE_MPI)
  list(APPEND options --mpirun "${MPIEXEC_EXECUTABLE}")
else()
  list(APPEND options --without mpirun)
endif()
if(NOT TARGET scfree::translate)
  list(APPEND options --without scfree-translate)
elseif(NOT SCFREE_OCTAVE OR NOT SCFREE_MKOCTFILE)
  list(APPEND options --without mkoctfile)
endif()

add_test(NAME docs_install COMMAND "${CMAKE_COMMAND}" --install "${PROJECT_BINARY_DIR}" --prefix "${prefix}")
set_tests_properties(docs_install PROPERTIES FIXTURES_SETUP docs_prefix RESOURCE_LOCK install)

add_test(NAME docs COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/check.py" ${options})
add_test(NAME docs_planted_faults
  COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/planted_faults.py" ${options})
set_tests_properties(docs docs_planted_faults PROPERTIES
  FIXTURES_REQUIRED docs_prefix ENVIRONMENT "${launcher_environment}" TIMEOUT 900)
scfree_skip_kernel_optimizer(docs)
