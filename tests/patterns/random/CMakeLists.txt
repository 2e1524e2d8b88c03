set(SCFREE_RANDOM_FUNCTIONS "0;7" CACHE STRING "The seed of the first random test function, and how many")

add_executable(random_functions_generator
  generator/expressions.cpp
  generator/loops.cpp
  generator/main.cpp
  generator/signature.cpp
  generator/statements.cpp
  generator/stencil_loop.cpp
  generator/text.cpp
  generator/types.cpp)
scfree_enable_warnings(random_functions_generator)
scfree_share_headers(random_functions_generator IDLE)
scfree_join_sources(random_functions_generator)
add_custom_command(OUTPUT functions.cpp
  COMMAND random_functions_generator ${SCFREE_RANDOM_FUNCTIONS} functions.cpp
  DEPENDS random_functions_generator)

# Compiled as a user's program, with the release library. Random code draws every warning.
add_library(scfree_random_functions OBJECT "${CMAKE_CURRENT_BINARY_DIR}/functions.cpp")
target_include_directories(scfree_random_functions PRIVATE .)
target_link_libraries(scfree_random_functions PUBLIC scfree::scfree)
scfree_compile_freely(scfree_random_functions -w $<$<CONFIG:Release>:-O2>)

scfree_add_test(random_functions arguments.cpp gathered_grids.cpp test_random_functions.cpp values.cpp
  LINK scfree_random_functions COMPILE IDLE)
