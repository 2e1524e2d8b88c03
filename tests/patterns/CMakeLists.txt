scfree_add_test(reduction
  reduction/test_operations.cpp
  LINK scfree::scfree rapidcheck)
