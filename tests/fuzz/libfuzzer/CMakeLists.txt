# The parsers alone, under libFuzzer, ASan and UBSan. Needs clang; tools/fuzz builds and runs it.
cmake_minimum_required(VERSION 3.22)
project(scfree_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(SCFREE_UNITY ON CACHE BOOL "")
get_filename_component(root ../../.. ABSOLUTE)
include(GNUInstallDirs)
include(${root}/tools/cmake/BuildTime.cmake)
include(${root}/tools/cmake/Warnings.cmake)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

set(sanitizers -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_compile_options(-O1 -gline-tables-only ${sanitizers})
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(${sanitizers})

# Of the runtime, only the parser of options is needed, and what the readers call.
add_library(scfree_options STATIC ${root}/runtime/base/options.cpp
  ${root}/runtime/base/atomic_file.cpp ${root}/runtime/base/parallel_for.cpp)
add_library(scfree::scfree ALIAS scfree_options)
target_include_directories(scfree_options PUBLIC ${root}/include PRIVATE ${root}/runtime)
target_link_libraries(scfree_options PRIVATE fmt::fmt)
add_subdirectory(${root}/apps/io io)
include(${root}/tools/translate/Core.cmake)

add_executable(fuzz ../entry.cpp ../targets.cpp ${root}/apps/model/model_file.cpp)
target_link_libraries(fuzz PRIVATE scfree_irregular_io scfree_translator_core ZLIB::ZLIB)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
# The policies register the names that the parser of options takes.
file(GLOB policies ${root}/runtime/schedule/policies/*.cpp)
target_sources(fuzz PRIVATE ../hdf5_recipe.cpp ${policies}
  ${root}/runtime/schedule/policy.cpp ${root}/runtime/schedule/cost_model.cpp)
target_include_directories(fuzz PRIVATE ${root}/runtime)
target_link_libraries(fuzz PRIVATE PkgConfig::hdf5)
# The modules of formats call the sanitizers in the program.
set_target_properties(fuzz PROPERTIES ENABLE_EXPORTS ON)
