find_package(Eigen3 REQUIRED NO_MODULE)

add_library(scfree_algebra STATIC symmetric.cpp)
target_include_directories(scfree_algebra PUBLIC ..)
target_link_libraries(scfree_algebra PUBLIC scfree::scfree PRIVATE Eigen3::Eigen)
scfree_enable_warnings(scfree_algebra)
