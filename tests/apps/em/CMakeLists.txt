scfree_add_test(em test_em.cpp test_matrix_units.cpp LINK scfree_io scfree_em hwy::hwy rapidcheck)
scfree_add_gpu_suite(em)
scfree_skip_program_cache(em)
