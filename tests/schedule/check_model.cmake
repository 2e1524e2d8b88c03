# Searches every state of mailbox.pml in the folder WORK, with the programs SPIN and COMPILER.
# With FAULT, that switch is set, and the search must end on an error that matches EXPECT.
file(MAKE_DIRECTORY ${WORK})
if(FAULT)
  set(switch -DFAULT_${FAULT})
endif()
execute_process(COMMAND ${SPIN} ${switch} -a ${CMAKE_CURRENT_LIST_DIR}/mailbox.pml
  WORKING_DIRECTORY ${WORK} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${COMPILER} -w -DSAFETY -DNOFAIR pan.c -o pan
  WORKING_DIRECTORY ${WORK} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ./pan -n -w22 WORKING_DIRECTORY ${WORK} OUTPUT_VARIABLE verdict)
message("${verdict}")

if(FAULT)
  if(NOT verdict MATCHES "pan:1: ${EXPECT}")
    message(FATAL_ERROR "the fault ${FAULT} did not end in: ${EXPECT}")
  endif()
elseif(NOT verdict MATCHES "errors: 0" OR verdict MATCHES "not completed|depth too small")
  message(FATAL_ERROR "the protocol is not verified; `spin -t -p` replays the trail")
endif()
