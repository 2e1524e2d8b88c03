scfree_add_test(tensor test_transform.cpp LINK scfree_tensor hwy::hwy)
scfree_add_gpu_suite(tensor)
scfree_skip_program_cache(tensor)
