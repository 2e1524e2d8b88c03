scfree_add_test(memory test_arrays.cpp test_large_arrays.cpp test_residency.cpp LINK scfree::scfree)

# With 1 GiB of memory, PoCL's largest buffer is small enough to exceed.
add_test(NAME small_buffers COMMAND test_memory --no-skip "--test-suite=small buffers")
set_tests_properties(small_buffers PROPERTIES
  ENVIRONMENT "POCL_MEMORY_LIMIT=1"
  SKIP_REGULAR_EXPRESSION "skipped: the largest buffer"
  TIMEOUT 900)
