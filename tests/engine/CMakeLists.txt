scfree_add_test(engine
  test_executor.cpp test_group_tuner.cpp test_load_balancer.cpp test_parallel_for.cpp test_shared_layouts.cpp
  LINK scfree::tested_objects)
# For the embedded kernels.
get_target_property(objects scfree::tested_objects ALIASED_TARGET)
target_include_directories(test_engine PRIVATE ${PROJECT_BINARY_DIR}/runtime/generated/${objects})
target_compile_options(test_engine PRIVATE -Wno-psabi)

find_package(Python3 3.10 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME layers COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_layers.py)
endif()
