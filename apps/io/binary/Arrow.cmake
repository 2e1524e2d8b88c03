# Makes the target scfree_arrow if Arrow C++ is there: installed, or inside the pyarrow wheel, whose
# files are then in pyarrow_libraries and pyarrow_licences.
set(SCFREE_PARQUET AUTO CACHE STRING "Read Parquet: ON, OFF, or AUTO if there is Arrow C++ or pyarrow")
set(SCFREE_PYARROW "" CACHE PATH "The folder of a pyarrow package to take Arrow C++ from")
if(NOT SCFREE_PARQUET)
  return()
endif()

set(oldest_arrow 21)
set(pyarrow "${SCFREE_PYARROW}")
if(NOT pyarrow)
  find_package(Parquet CONFIG QUIET)
  if(TARGET Parquet::parquet_shared AND Parquet_VERSION VERSION_GREATER_EQUAL oldest_arrow)
    add_library(scfree_arrow INTERFACE)
    target_link_libraries(scfree_arrow INTERFACE Parquet::parquet_shared)
    message(STATUS "Parquet is read with Arrow ${Parquet_VERSION} of ${Parquet_DIR}")
    return()
  endif()
  execute_process(
    COMMAND python3 -c "from importlib.util import find_spec; print(find_spec('pyarrow').submodule_search_locations[0])"
    OUTPUT_VARIABLE pyarrow OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()

# A wheel has each library under one name, which ends in 100 times the major version plus the minor.
if(pyarrow)
  file(GLOB libraries "${pyarrow}/libarrow.so.[0-9][0-9][0-9][0-9]" "${pyarrow}/libparquet.so.[0-9][0-9][0-9][0-9]")
endif()
if(libraries MATCHES "libarrow.*libparquet\\.so\\.([0-9]+)$" AND CMAKE_MATCH_1 GREATER_EQUAL ${oldest_arrow}00)
  set(pyarrow_libraries ${libraries})
  file(GLOB_RECURSE pyarrow_licences "${pyarrow}-*.dist-info/LICENSE*" "${pyarrow}-*.dist-info/NOTICE*")
  add_library(scfree_arrow INTERFACE)
  target_include_directories(scfree_arrow SYSTEM INTERFACE "${pyarrow}/include")
  target_link_libraries(scfree_arrow INTERFACE ${libraries})
  message(STATUS "Parquet is read with the Arrow of ${pyarrow}")
  return()
endif()

set(advice "Install Arrow C++ ${oldest_arrow} or later with Parquet, or run `pip install pyarrow`.")
if(SCFREE_PARQUET STREQUAL "AUTO")
  message(STATUS "scfree will not read Parquet. ${advice}")
else()
  message(FATAL_ERROR "There is no Arrow. ${advice} Or pass -DSCFREE_PARQUET=OFF.")
endif()
