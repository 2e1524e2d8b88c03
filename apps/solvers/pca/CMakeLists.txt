# The solver. Its command is apps/cli/pca_command.cpp.
scfree_add_solver(pca fixed_case.cpp moments.cpp moments_cpu.cpp pca.cpp KERNELS moments.cl)
target_link_libraries(scfree_pca PRIVATE scfree_algebra)
