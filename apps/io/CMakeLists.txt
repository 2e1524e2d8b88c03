# The files that the drivers read and write.
add_library(scfree_io STATIC
  array_layout.cpp
  atomic_file.cpp
  binary_table.cpp
  cell.cpp
  column_selection.cpp
  generated_table.cpp
  input_file.cpp
  npy_header.cpp
  record_reader.cpp
  table_reader.cpp
  table_writer.cpp
  text_census.cpp
  text_encoding.cpp
  text_layout.cpp
  text_sample.cpp
  text_table.cpp)
target_include_directories(scfree_io PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(scfree_io PUBLIC scfree::scfree fmt::fmt Threads::Threads)
scfree_enable_warnings(scfree_io)
