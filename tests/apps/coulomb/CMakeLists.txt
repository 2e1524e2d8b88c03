scfree_add_test(coulomb test_parts.cpp test_solver.cpp LINK scfree_coulomb)
scfree_add_gpu_suite(coulomb)
add_rank_runs(coulomb)
