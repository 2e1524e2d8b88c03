find_package(hwy REQUIRED)

add_subdirectory(algebra)
add_subdirectory(cli)
add_subdirectory(em)
add_subdirectory(io)
add_subdirectory(kmeans)
add_subdirectory(pca)
add_subdirectory(plot)
add_subdirectory(euler)
add_subdirectory(tensor)

# add_rank_runs(NAME) runs test_NAME's cases for the CPU on 2, 3 and 4 ranks. Devices are slow where
# ranks take every core, so only one case has them, and only on 2.
function(add_rank_runs name)
  if(NOT SCFREE_MPI)
    return()
  endif()
  add_test_on_ranks(${name}_on_2_ranks 2 $<TARGET_FILE:test_${name}>
    "--test-case=the CPU *,* the CPU beside it")
  # The run on one rank builds the kernels.
  set_tests_properties(${name}_on_2_ranks PROPERTIES DEPENDS ${name})
  foreach(ranks 3 4)
    add_test_on_ranks(${name}_on_${ranks}_ranks ${ranks} $<TARGET_FILE:test_${name}>
      "--test-case=the CPU *")
  endforeach()
endfunction()

add_subdirectory(coulomb)
add_subdirectory(moldyn)
add_subdirectory(pagerank)
