add_executable(test_io
  test_binary_table.cpp
  test_round_trips.cpp
  test_table_writer.cpp
  test_text_table.cpp)
target_link_libraries(test_io PRIVATE scfree_io scfree_test_main rapidcheck)
scfree_enable_warnings(test_io)
add_test(NAME io COMMAND test_io)
