# A project of its own, which uses the library as any other would: installed, or from SCFREE_URL.
cmake_minimum_required(VERSION 3.22)
project(uses_scfree C CXX)

if(SCFREE_URL)
  include(FetchContent)
  FetchContent_Declare(scfree GIT_REPOSITORY "${SCFREE_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(scfree)
else()
  find_package(scfree 0.1 REQUIRED)
endif()

add_executable(kmeans_step "${EXAMPLES}/kmeans_step.cpp")
target_link_libraries(kmeans_step PRIVATE scfree::scfree)
if(TARGET scfree::translate)
  add_executable(moments)
  scfree_translate(moments "${EXAMPLES}/moments.c")
endif()
