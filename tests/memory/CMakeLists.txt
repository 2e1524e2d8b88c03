scfree_add_test(memory test_arrays.cpp test_large_arrays.cpp test_residency.cpp test_spread.cpp
  LINK scfree::tested rapidcheck)

# With 1 GiB of memory, PoCL's largest buffer is small enough to exceed.
add_test(NAME small_buffers COMMAND test_memory --no-skip "--test-suite=small buffers")
set_tests_properties(small_buffers PROPERTIES
  ENVIRONMENT "POCL_MEMORY_LIMIT=1"
  SKIP_REGULAR_EXPRESSION "skipped: the largest buffer"
  TIMEOUT 900)

# Rows also travel from one device to another.
add_test(NAME memory_on_two_devices COMMAND test_memory "--test-case=*equal a serial model")
set_tests_properties(memory_on_two_devices PROPERTIES
  ENVIRONMENT "POCL_DEVICES=pthread pthread;SCFREE_OPENCL_DEVICE=0,1"
  SKIP_REGULAR_EXPRESSION "there is no OpenCL device 1"
  TIMEOUT 900)
