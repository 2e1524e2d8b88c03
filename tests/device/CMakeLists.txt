scfree_add_test(device
  test_devices.cpp test_node_share.cpp test_options.cpp test_processor.cpp test_program_cache.cpp
  test_signal_handlers.cpp
  LINK scfree::tested_objects)
scfree_add_test(no_driver test_no_driver.cpp LINK scfree::tested_objects)
target_compile_options(test_no_driver PRIVATE -Wno-psabi)
