# Most of a source's time goes to the headers and templates that its neighbours compile too.
option(SCFREE_UNITY "Compile each folder of a target as one file: quicker from clean, slower after an edit" OFF)

# scfree_share_headers(TARGET [COLD]) compiles TARGET on precompiled.hpp. COLD is for code whose
# speed does not matter, and optimizes it less.
function(scfree_share_headers target)
  # A precompiled header serves only the options that it was built with.
  set(owner scfree_headers)
  set(options "")
  if(ARGN STREQUAL "COLD")
    set(owner scfree_cold_headers)
    set(options $<$<CONFIG:Release>:-O1>)
  endif()
  target_compile_options(${target} PRIVATE ${options})
  target_link_libraries(${target} PRIVATE fmt::fmt)
  if(CMAKE_POSITION_INDEPENDENT_CODE)
    return()  # Libraries and programs then differ in their options.
  endif()
  if(NOT TARGET ${owner})
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/empty.cpp" CONTENT "")
    add_library(${owner} OBJECT "${PROJECT_BINARY_DIR}/empty.cpp")
    target_compile_options(${owner} PRIVATE ${options})
    target_link_libraries(${owner} PRIVATE fmt::fmt)
    scfree_enable_warnings(${owner})
    target_precompile_headers(${owner} PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/precompiled.hpp")
  endif()
  target_precompile_headers(${target} REUSE_FROM ${owner})
endfunction()

# scfree_join_sources(TARGET [EXCEPT FILES...]) compiles, under SCFREE_UNITY, the sources that
# TARGET has in each folder as one file. FILES stay apart: list there a source whose local names
# repeat or shadow a neighbour's.
function(scfree_join_sources target)
  if(NOT SCFREE_UNITY)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 join "" "" EXCEPT)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  list(REMOVE_ITEM sources ${join_EXCEPT})
  list(LENGTH sources count)
  if(count LESS 2)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    get_filename_component(path "${source}" ABSOLUTE)
    file(RELATIVE_PATH path "${PROJECT_SOURCE_DIR}" "${path}")
    get_filename_component(folder "${path}" DIRECTORY)
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
