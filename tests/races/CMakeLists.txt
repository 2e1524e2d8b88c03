# The host's side of every pattern, under ThreadSanitizer.
add_executable(test_races test_races.cpp ../faults/small_runs.cpp ../reliability/loops.cpp
  ../schedule/test_cpu_slots.cpp ../schedule/test_mailbox.cpp)
target_link_libraries(test_races PRIVATE scfree_raced_objects scfree_test_main)
scfree_enable_warnings(test_races)
scfree_join_sources(test_races)

# ThreadSanitizer cannot map its shadow memory under wide address-space randomization. Some
# containers refuse to turn that off.
set(fixed_addresses setarch ${CMAKE_HOST_SYSTEM_PROCESSOR} -R)
execute_process(COMMAND ${fixed_addresses} true RESULT_VARIABLE refused OUTPUT_QUIET ERROR_QUIET)
if(refused)
  unset(fixed_addresses)
endif()
add_test(NAME races COMMAND ${fixed_addresses} $<TARGET_FILE:test_races>)
add_test(NAME planted_race COMMAND ${fixed_addresses} $<TARGET_FILE:test_races> --no-skip
  --test-suite=planted)
set_tests_properties(races planted_race PROPERTIES TIMEOUT 900)
set_tests_properties(planted_race PROPERTIES PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race")
