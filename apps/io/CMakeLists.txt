# The files that the drivers read and write.
find_package(FastFloat REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(PNG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(compression REQUIRED IMPORTED_TARGET GLOBAL libisal libzstd)
pkg_check_modules(pictures REQUIRED IMPORTED_TARGET GLOBAL libexif libjpeg libtiff-4>=4.5)
add_library(scfree_io STATIC
  array_layout.cpp
  atomic_file.cpp
  binary/array_grid.cpp
  binary/array_table.cpp
  binary/binary_table.cpp
  binary/checked_table.cpp
  binary/dataset_choice.cpp
  binary/flat_files.cpp
  binary/formats.cpp
  binary/picks.cpp
  cell.cpp
  cell_checks.cpp
  column_list.cpp
  column_selection.cpp
  compression.cpp
  generated_grid.cpp
  generated_table.cpp
  grid_reader.cpp
  grid_writer.cpp
  input_file.cpp
  jpeg_reader.cpp
  normal_forms.cpp
  notation.cpp
  npy_header.cpp
  numeric_header.cpp
  pgm_reader.cpp
  picture.cpp
  picture_grid.cpp
  png_encoder.cpp
  png_reader.cpp
  record_reader.cpp
  sharded_table.cpp
  square_grid.cpp
  table_reader.cpp
  table_writer.cpp
  text_cell.cpp
  text_census.cpp
  text_encoding.cpp
  text_grid.cpp
  text_layout.cpp
  text_sample.cpp
  text_survey.cpp
  text_table.cpp
  tiff_file.cpp
  tiff_reader.cpp
  tiff_tags.cpp
  unicode.cpp)
target_include_directories(scfree_io PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(scfree_io PUBLIC scfree::scfree fmt::fmt Threads::Threads FastFloat::fast_float
  PRIVATE ICU::uc PkgConfig::compression PkgConfig::pictures PNG::PNG)
scfree_enable_warnings(scfree_io)
scfree_share_headers(scfree_io)
scfree_join_sources(scfree_io EXCEPT atomic_file.cpp npy_header.cpp record_reader.cpp)
add_subdirectory(binary)
target_link_libraries(scfree_io PRIVATE scfree_format_modules)
add_subdirectory(irregular)
