# A library of its own, so that it is optimized as the tests are not.
add_library(scfree_euler_reference STATIC reference.cpp)
target_link_libraries(scfree_euler_reference PUBLIC scfree_euler)
scfree_enable_warnings(scfree_euler_reference)

find_package(PNG REQUIRED)
scfree_add_test(euler test_dual.cpp test_outputs.cpp test_scheme.cpp LINK scfree_euler_reference PNG::PNG)
