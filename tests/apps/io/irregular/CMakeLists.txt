scfree_add_test(irregular_io test_graphs.cpp test_meshes.cpp test_particles.cpp
  LINK scfree_tested_io)
