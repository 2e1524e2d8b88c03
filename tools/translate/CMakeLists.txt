# Debian keeps each version of LLVM in a folder of its own.
file(GLOB llvm_folders /usr/lib/llvm-*)
list(SORT llvm_folders COMPARE NATURAL ORDER DESCENDING)
find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h HINTS ${llvm_folders} PATH_SUFFIXES include)
find_library(LIBCLANG_LIBRARY clang HINTS "${LIBCLANG_INCLUDE_DIR}/.." PATH_SUFFIXES lib lib64)
find_package(CLI11 QUIET)
if(NOT LIBCLANG_INCLUDE_DIR OR NOT LIBCLANG_LIBRARY OR NOT CLI11_FOUND)
  if(NOT SCFREE_TRANSLATOR STREQUAL AUTO)
    message(FATAL_ERROR "scfree-translate needs libclang-dev and libcli11-dev; or pass -DSCFREE_TRANSLATOR=OFF.")
  endif()
  message(STATUS "scfree-translate is left out: it needs libclang-dev and libcli11-dev")
  return()
endif()

include(Core.cmake)

add_library(scfree_translator STATIC
  c/as_cpp.cpp
  c/lower_calls.cpp
  c/lower_expressions.cpp
  c/lower_loops.cpp
  c/lower_outer.cpp
  c/lower_places.cpp
  c/lower_statements.cpp
  c/main_loops.cpp
  c/operators.cpp
  c/place.cpp
  c/pragma.cpp
  c/syntax.cpp
  c/translate_c.cpp
  c/types.cpp
  c/unit.cpp
  c/uses.cpp)
target_include_directories(scfree_translator SYSTEM PRIVATE "${LIBCLANG_INCLUDE_DIR}")
target_link_libraries(scfree_translator PUBLIC scfree_translator_core PRIVATE "${LIBCLANG_LIBRARY}")
scfree_enable_warnings(scfree_translator)
scfree_share_headers(scfree_translator IDLE)
scfree_join_sources(scfree_translator)

add_executable(scfree_translate main.cpp ../../runtime/base/atomic_file.cpp)
add_executable(scfree::translate ALIAS scfree_translate)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS SCFREE_VERSION="${PROJECT_VERSION}")
target_include_directories(scfree_translate PRIVATE ../../include)
target_link_libraries(scfree_translate PRIVATE scfree_translator CLI11::CLI11)
scfree_enable_warnings(scfree_translate)
scfree_share_headers(scfree_translate IDLE)
set_target_properties(scfree_translate PROPERTIES
  OUTPUT_NAME scfree-translate EXPORT_NAME translate INSTALL_RPATH_USE_LINK_PATH ON
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
install(TARGETS scfree_translate EXPORT scfree-targets)
