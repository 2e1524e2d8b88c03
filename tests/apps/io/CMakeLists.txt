scfree_add_test(io
  test_binary_table.cpp
  test_round_trips.cpp
  test_row_ranges.cpp
  test_table_writer.cpp
  test_text_census.cpp
  test_text_table.cpp
  LINK scfree_io rapidcheck)

find_package(PNG REQUIRED)
scfree_add_test(grid_io test_grid_reader.cpp test_grid_writer.cpp test_picture_grids.cpp
  LINK scfree_io PNG::PNG)
add_subdirectory(irregular)
