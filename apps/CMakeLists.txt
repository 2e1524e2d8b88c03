find_package(hwy REQUIRED)

# scfree_add_solver(NAME SOURCES... KERNELS FILES...) builds the library scfree_NAME. The header
# NAME_kernels.hpp has the text of its OpenCL C, and of that in tuned/.
function(scfree_add_solver name)
  cmake_parse_arguments(PARSE_ARGV 1 solver "" "" KERNELS)
  add_library(scfree_${name} STATIC ${solver_UNPARSED_ARGUMENTS})
  scfree_embed(scfree_${name} ${name}_kernels.hpp scfree::${name}::kernels
    ${solver_KERNELS} ../tuned/slices.cl ../tuned/prelude.cl)
  target_include_directories(scfree_${name} PUBLIC ..)
  target_link_libraries(scfree_${name} PUBLIC scfree::scfree PRIVATE fmt::fmt hwy::hwy)
  scfree_enable_warnings(scfree_${name})
  scfree_share_headers(scfree_${name})
endfunction()

add_subdirectory(io)
add_subdirectory(plot)
add_subdirectory(algebra)
add_subdirectory(kmeans)
add_subdirectory(pca)
add_subdirectory(em)
add_subdirectory(stencils)
add_subdirectory(euler)
add_subdirectory(moldyn)
add_subdirectory(pagerank)
add_subdirectory(tensor)
add_subdirectory(coulomb)
add_subdirectory(cli)
add_subdirectory(examples)
