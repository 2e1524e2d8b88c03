add_library(scfree_coulomb STATIC
  apply.cpp
  basis.cpp
  convolution.cpp
  coulomb.cpp
  example.cpp
  gaussian_sum.cpp
  legendre.cpp
  plan.cpp
  plane.cpp
  process_map.cpp
  projection.cpp
  screen.cpp
  tree.cpp)
target_include_directories(scfree_coulomb PUBLIC ../..)
target_link_libraries(scfree_coulomb PUBLIC scfree::scfree scfree_tensor PRIVATE fmt::fmt)
scfree_enable_warnings(scfree_coulomb)
scfree_share_headers(scfree_coulomb)
scfree_join_sources(scfree_coulomb)
