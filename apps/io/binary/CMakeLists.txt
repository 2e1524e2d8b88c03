# The readers of .npz, HDF5, Parquet and TIFF are modules, which scfree_io loads for the first such file.
find_package(ZLIB REQUIRED)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip libisal)
pkg_search_module(hdf5 REQUIRED IMPORTED_TARGET GLOBAL hdf5-serial>=1.10.5 hdf5>=1.10.5)
include(Arrow.cmake)

set(module_folder "${CMAKE_CURRENT_BINARY_DIR}/modules")
add_custom_target(scfree_formats)
# Linking this puts the modules on the run path of a program in the build folder.
add_library(scfree_format_modules INTERFACE)
add_dependencies(scfree_format_modules scfree_formats)
target_link_directories(scfree_format_modules INTERFACE "${module_folder}")
target_link_libraries(scfree_format_modules INTERFACE ${CMAKE_DL_LIBS})
target_compile_definitions(scfree_format_modules INTERFACE SCFREE_HAS_PARQUET=$<TARGET_EXISTS:scfree_parquet>)

function(scfree_prepare_for_module target)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  scfree_enable_warnings(${target})
endfunction()

# What modules use of scfree_io. A program exports nothing to them, so they have their own copy.
add_library(scfree_module_io STATIC
  array_layout.cpp ../table/column_list.cpp ../table/column_selection.cpp
  ../file/input_file.cpp npy_header.cpp ../file/unicode.cpp dataset_choice.cpp flat_files.cpp)
target_include_directories(scfree_module_io PUBLIC ../.. ../../../include)
target_link_libraries(scfree_module_io PUBLIC fmt::fmt Threads::Threads)
target_include_directories(scfree_module_io SYSTEM PRIVATE ${ICU_INCLUDE_DIRS})
set_target_properties(scfree_module_io PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
scfree_prepare_for_module(scfree_module_io)
scfree_join_sources(scfree_module_io WHOLE EXCEPT npy_header.cpp)

file(STRINGS ../../../include/scfree/version.hpp version REGEX "^#define")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)

# scfree_add_format(NAME SOURCES... LINK LIBRARIES...)
function(scfree_add_format name)
  cmake_parse_arguments(PARSE_ARGV 1 format "" "" LINK)
  add_library(scfree_${name} MODULE ${format_UNPARSED_ARGUMENTS})
  target_link_libraries(scfree_${name} PRIVATE scfree_module_io ${format_LINK})
  target_link_options(scfree_${name} PRIVATE LINKER:--as-needed)
  set_target_properties(scfree_${name} PROPERTIES OUTPUT_NAME scfree-${name}-${version}
    LIBRARY_OUTPUT_DIRECTORY "${module_folder}" INSTALL_RPATH_USE_LINK_PATH ON)
  scfree_prepare_for_module(scfree_${name})
  scfree_join_sources(scfree_${name})
  add_dependencies(scfree_formats scfree_${name})
  install(TARGETS scfree_${name} LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endfunction()

scfree_add_format(npz npz.cpp LINK PkgConfig::zip ZLIB::ZLIB)
scfree_add_format(tiff
  ../picture/picture.cpp
  ../picture/picture_grid.cpp
  ../picture/tiff_file.cpp
  ../picture/tiff_reader.cpp
  ../picture/tiff_tags.cpp
  LINK PkgConfig::pictures PkgConfig::tiff)
scfree_add_format(hdf5
  hdf5/catalogue.cpp
  hdf5/dataset.cpp
  hdf5/library.cpp
  hdf5/module.cpp
  hdf5/packing.cpp
  hdf5/records.cpp
  hdf5/slabs.cpp
  LINK PkgConfig::hdf5)

if(TARGET scfree_arrow)
  find_package(nlohmann_json REQUIRED)
  scfree_add_format(parquet
    parquet/columns.cpp
    parquet/decoder.cpp
    parquet/file.cpp
    parquet/module.cpp
    parquet/page_stream.cpp
    parquet/panel.cpp
    parquet/values.cpp
    LINK scfree_arrow nlohmann_json::nlohmann_json)
  if(pyarrow_libraries)
    # An installed copy takes its libraries along, so that it outlives that Python package.
    set_target_properties(scfree_parquet PROPERTIES
      INSTALL_RPATH "$ORIGIN/scfree" INSTALL_RPATH_USE_LINK_PATH OFF)
    install(FILES ${pyarrow_libraries} DESTINATION "${CMAKE_INSTALL_LIBDIR}/scfree")
    install(FILES ${pyarrow_licences} DESTINATION "${CMAKE_INSTALL_DOCDIR}/arrow")
  endif()
endif()
