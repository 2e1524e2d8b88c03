scfree_add_test(pca test_pca.cpp LINK scfree_io scfree_pca hwy::hwy rapidcheck)
scfree_add_gpu_suite(pca)
scfree_skip_program_cache(pca)
