# The solver. Its command is apps/cli/kmeans_command.cpp.
scfree_add_solver(kmeans
  assign.cpp assign_cpu.cpp empty_clusters.cpp fixed_case.cpp kmeans.cpp product.cpp product_cpu.cpp
  screen.cpp seeding.cpp shortlists.cpp sift.cpp silhouette.cpp
  KERNELS assign.cl product.cl screen.cl shortlists.cl)
