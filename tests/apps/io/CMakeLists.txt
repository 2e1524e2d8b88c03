find_package(FastFloat REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(PNG REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

# Under SCFREE_SANITIZE, the readers and writers are tested on a copy that has ASan and UBSan.
if(SCFREE_SANITIZE)
  add_library(scfree_tested_io STATIC)
  foreach(original scfree_io scfree_irregular_io)
    get_target_property(folder ${original} SOURCE_DIR)
    get_target_property(sources ${original} SOURCES)
    foreach(source IN LISTS sources)
      target_sources(scfree_tested_io PRIVATE ${folder}/${source})
      get_source_file_property(group ${folder}/${source} TARGET_DIRECTORY ${original} UNITY_GROUP)
      if(group)
        set_source_files_properties(${folder}/${source} PROPERTIES UNITY_GROUP ${group})
      endif()
    endforeach()
  endforeach()
  set_target_properties(scfree_tested_io PROPERTIES
    UNITY_BUILD ${SCFREE_UNITY} UNITY_BUILD_MODE GROUP)
  scfree_check_memory(scfree_tested_io -O0)
  target_include_directories(scfree_tested_io PUBLIC ${PROJECT_SOURCE_DIR}/apps)
  target_link_libraries(scfree_tested_io PUBLIC scfree::tested fmt::fmt Threads::Threads ICU::uc
    FastFloat::fast_float PkgConfig::compression PkgConfig::pictures PNG::PNG)
  target_link_libraries(scfree_tested_io PUBLIC scfree_format_modules)
  # ASan calls dlopen in the program's place, and only this older kind of run path reaches it.
  target_link_options(scfree_tested_io INTERFACE LINKER:--disable-new-dtags)
else()
  add_library(scfree_tested_io ALIAS scfree_irregular_io)
endif()

scfree_add_test(io
  test_binary_table.cpp
  test_input_rows.cpp
  test_plain_cells.cpp
  test_round_trips.cpp
  test_row_ranges.cpp
  test_table_writer.cpp
  test_text_bytes.cpp
  test_column_statistics.cpp
  test_text_meaning.cpp
  test_text_table.cpp
  LINK scfree_tested_io rapidcheck PkgConfig::compression ZLIB::ZLIB)

scfree_add_test(grid_io test_grid_reader.cpp test_grid_writer.cpp test_picture_grids.cpp
  test_jpeg_grids.cpp test_tiff_grids.cpp LINK scfree_tested_io PkgConfig::pictures PkgConfig::tiff
  PNG::PNG)
add_subdirectory(binary)
add_subdirectory(irregular)
