add_library(scfree_moldyn STATIC moldyn.cpp)
target_include_directories(scfree_moldyn PUBLIC ..)
target_link_libraries(scfree_moldyn PUBLIC scfree::scfree PRIVATE fmt::fmt)
scfree_enable_warnings(scfree_moldyn)
