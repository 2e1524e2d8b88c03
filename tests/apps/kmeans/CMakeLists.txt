scfree_add_test(kmeans_answers test_known_answers.cpp LINK scfree_io scfree_kmeans)
scfree_add_test(kmeans test_assign.cpp test_lloyd.cpp LINK scfree_io scfree_kmeans hwy::hwy rapidcheck)
scfree_add_gpu_suite(kmeans)
scfree_skip_program_cache(kmeans kmeans_answers)
