# The solver. Its command is ../cli/kmeans_command.cpp.
add_library(scfree_kmeans STATIC assign.cpp assign_cpu.cpp empty_clusters.cpp kmeans.cpp screen.cpp
  seeding.cpp)
scfree_embed(scfree_kmeans kmeans_kernels.hpp scfree::kmeans::kernels assign.cl)
target_include_directories(scfree_kmeans PUBLIC ..)
target_link_libraries(scfree_kmeans PUBLIC scfree::scfree PRIVATE fmt::fmt hwy::hwy)
scfree_enable_warnings(scfree_kmeans)
