find_package(PNG REQUIRED)
scfree_add_test(plot test_heat_map.cpp test_pictures.cpp LINK scfree_plot scfree::scfree PNG::PNG rapidcheck)
