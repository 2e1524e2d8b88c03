# A project of its own, which uses the installed library as any other would.
cmake_minimum_required(VERSION 3.22)
project(uses_scfree CXX)
find_package(scfree 0.1 REQUIRED)
add_executable(kmeans_step ../../apps/examples/kmeans_step.cpp)
target_link_libraries(kmeans_step PRIVATE scfree::scfree)
