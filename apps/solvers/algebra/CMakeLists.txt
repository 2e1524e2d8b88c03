find_package(Eigen3 REQUIRED NO_MODULE)

add_library(scfree_algebra STATIC elementary.cpp symmetric.cpp)
target_include_directories(scfree_algebra PUBLIC ../..)
target_link_libraries(scfree_algebra PUBLIC scfree::scfree PRIVATE Eigen3::Eigen)
scfree_enable_warnings(scfree_algebra)
# Eigen orders its sums by the sizes of the host's caches and by the width of the vectors that -march
# allows. With both fixed, every machine and build gives the same bits.
target_compile_definitions(scfree_algebra PRIVATE EIGEN_NO_CPUID)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_options(scfree_algebra PRIVATE -mno-avx)
endif()
