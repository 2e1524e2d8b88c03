scfree_add_test(schedule
  simulation.cpp test_adaptive.cpp test_master.cpp test_range_set.cpp
  LINK scfree_objects rapidcheck)
scfree_add_test(slots test_cpu_slots.cpp test_mailbox.cpp LINK scfree_objects)

# The same cases under ThreadSanitizer, unless the build has a sanitizer that excludes it.
include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_FLAGS -fsanitize=thread)
check_cxx_source_compiles("int main() {}" SCFREE_HAS_THREAD_SANITIZER)
unset(CMAKE_REQUIRED_FLAGS)
if(SCFREE_HAS_THREAD_SANITIZER)
  set(runtime ${PROJECT_SOURCE_DIR}/runtime)
  get_target_property(sanitized scfree_objects SOURCES)
  list(FILTER sanitized INCLUDE REGEX "^schedule/|^device/(cpu_worker|placement|thread_pool)")
  list(TRANSFORM sanitized PREPEND ${runtime}/)
  add_executable(sanitized_slots test_cpu_slots.cpp test_mailbox.cpp ${sanitized})
  set_target_properties(sanitized_slots PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(sanitized_slots PRIVATE ${runtime} ${PROJECT_SOURCE_DIR}/include)
  target_compile_options(sanitized_slots PRIVATE -fsanitize=thread -O1 -g1)
  scfree_join_sources(sanitized_slots)
  target_link_options(sanitized_slots PRIVATE -fsanitize=thread)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)
  target_link_libraries(sanitized_slots PRIVATE scfree_test_main PkgConfig::hwloc Threads::Threads)

  # ThreadSanitizer cannot map its shadow memory under wide address-space randomization. Some
  # containers refuse to turn that off.
  set(fixed_addresses setarch ${CMAKE_HOST_SYSTEM_PROCESSOR} -R)
  execute_process(COMMAND ${fixed_addresses} true RESULT_VARIABLE refused OUTPUT_QUIET ERROR_QUIET)
  if(refused)
    unset(fixed_addresses)
  endif()
  add_test(NAME slots_under_thread_sanitizer
    COMMAND ${fixed_addresses} $<TARGET_FILE:sanitized_slots>)
  set_tests_properties(slots_under_thread_sanitizer PROPERTIES TIMEOUT 900)
endif()

find_program(SCFREE_SPIN spin)
find_program(SCFREE_SPIN_COMPILER NAMES cc gcc clang)

# add_model_test(NAME [FAULT EXPECT]) checks mailbox.pml, or that it catches a planted fault.
function(add_model_test name)
  if(ARGC GREATER 1)
    set(fault -DFAULT=${ARGV1} "-DEXPECT=${ARGV2}")
  endif()
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND}
    -DSPIN=${SCFREE_SPIN} -DCOMPILER=${SCFREE_SPIN_COMPILER}
    -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${name} ${fault}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/check_model.cmake)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
  if(NOT SCFREE_SPIN OR NOT SCFREE_SPIN_COMPILER)
    set_tests_properties(${name} PROPERTIES DISABLED ON)
  endif()
endfunction()

add_model_test(mailbox_model)
add_model_test(mailbox_model_overwritten_task TAKEN_BEFORE_COPY "assertion violated .*runs")
add_model_test(mailbox_model_lost_task NO_TAKE_BACK "assertion violated .*runs")
add_model_test(mailbox_model_early_take_back TAKE_BACK_BEFORE_THE_END "(assertion|invalid end)")
add_model_test(mailbox_model_empty_launch LAUNCH_BEFORE_FILLING "assertion violated .*taken")
add_model_test(mailbox_model_deadlock STOP_SKIPS_LATE_SLOTS "invalid end state")
