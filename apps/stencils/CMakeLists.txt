add_library(scfree_stencils STATIC heat.cpp hotspot.cpp jacobi.cpp sobel.cpp value_range.cpp)
target_include_directories(scfree_stencils PUBLIC ..)
target_link_libraries(scfree_stencils PUBLIC scfree::scfree)
scfree_enable_warnings(scfree_stencils)
