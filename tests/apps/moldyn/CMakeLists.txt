scfree_add_test(moldyn test_moldyn.cpp LINK scfree_irregular_io scfree_moldyn)
scfree_add_gpu_suite(moldyn)
add_rank_runs(moldyn)
