# The programs that `run` times. Each prints one JSON object.
find_package(OpenCL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_search_module(starpu IMPORTED_TARGET starpu-1.4 starpu-1.3)

add_custom_target(benchmarks DEPENDS scfree_cli)

function(scfree_add_bench name)
  add_executable(bench_${name} ${name}.cpp)
  target_link_libraries(bench_${name} PRIVATE fmt::fmt ${ARGN})
  set_target_properties(bench_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  scfree_enable_warnings(bench_${name})
  add_dependencies(benchmarks bench_${name})
endfunction()

scfree_add_bench(kmeans scfree_io scfree_kmeans)
scfree_add_bench(pca scfree_io scfree_pca)
scfree_add_bench(em scfree_io scfree_em)
scfree_add_bench(policies scfree_io scfree_kmeans)
scfree_add_bench(dispatch scfree::scfree OpenCL::OpenCL Threads::Threads)
if(starpu_FOUND)
  scfree_add_bench(starpu PkgConfig::starpu)
endif()
