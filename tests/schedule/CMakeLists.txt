scfree_add_test(schedule
  simulation.cpp test_adaptive.cpp test_master.cpp test_probes.cpp test_range_set.cpp
  LINK scfree::tested_objects rapidcheck)
scfree_add_test(slots test_cpu_slots.cpp test_mailbox.cpp LINK scfree::tested_objects)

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
