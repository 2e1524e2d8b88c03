add_library(scfree_pagerank STATIC pagerank.cpp)
target_include_directories(scfree_pagerank PUBLIC ..)
target_link_libraries(scfree_pagerank PUBLIC scfree::scfree PRIVATE fmt::fmt)
scfree_enable_warnings(scfree_pagerank)
