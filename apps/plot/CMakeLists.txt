# The SVG pictures that --plot writes.
add_library(scfree_plot STATIC atoms.cpp axis.cpp base64.cpp chart.cpp clusters.cpp heat_map.cpp
  histogram.cpp ranking.cpp scatter.cpp scree.cpp text.cpp)
target_include_directories(scfree_plot PUBLIC ..)
target_link_libraries(scfree_plot PRIVATE scfree_io fmt::fmt)
scfree_enable_warnings(scfree_plot)
scfree_share_headers(scfree_plot)
scfree_join_sources(scfree_plot EXCEPT clusters.cpp scree.cpp)
