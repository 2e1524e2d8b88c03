# The solver. Its command is apps/cli/em_command.cpp.
scfree_add_solver(em em.cpp expect.cpp expect_cpu.cpp expect_wide.cpp fixed_case.cpp frame.cpp
  KERNELS expect.cl matrix_units.cl on_matrix_units.cl shape.cl)
target_link_libraries(scfree_em PUBLIC scfree_kmeans PRIVATE scfree_algebra)
