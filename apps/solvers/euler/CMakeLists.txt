# Steady inviscid flow by edge-based finite volumes.
add_library(scfree_euler STATIC boundary.cpp dual.cpp euler.cpp example_mesh.cpp flow_plot.cpp
  flow_writer.cpp time_stepper.cpp oriented_cells.cpp scheme.cpp seams.cpp section.cpp)
target_include_directories(scfree_euler PUBLIC ../..)
target_link_libraries(scfree_euler PUBLIC scfree_irregular_io PRIVATE scfree_algebra scfree_plot)
scfree_enable_warnings(scfree_euler)
scfree_share_headers(scfree_euler)
scfree_join_sources(scfree_euler EXCEPT time_stepper.cpp)
