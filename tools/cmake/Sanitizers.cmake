# These make TARGET, a copy of a library, one that tests run under sanitizers. The linter reads the
# original, so a copy has no compile commands.

function(scfree_check_memory target optimization)
  # Calls in place of inline checks compile in less time, and ASan reports a null pointer too.
  target_compile_options(${target} PRIVATE ${optimization} -g1
    -fsanitize=address,undefined -fno-sanitize=null,vptr
    -fno-sanitize-recover=all $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>)
  target_link_options(${target} INTERFACE -fsanitize=address,undefined)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

function(scfree_check_races target)
  target_compile_options(${target} PUBLIC -O0 -g1 -fsanitize=thread -Wno-psabi)
  target_link_options(${target} INTERFACE -fsanitize=thread)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()
