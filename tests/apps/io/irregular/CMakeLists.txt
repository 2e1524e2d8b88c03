scfree_add_test(irregular_io test_meshes.cpp
  LINK scfree_irregular_io)
