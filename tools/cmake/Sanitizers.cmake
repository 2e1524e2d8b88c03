option(SCFREE_SANITIZE "Check the library, the file formats and the command with sanitizers" OFF)

# Calls in place of inline checks compile in less time.
set(scfree_checked_options -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
  $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>)
if(SCFREE_SANITIZE)
  add_link_options(-fsanitize=address,undefined)
endif()

# scfree_sanitize(TARGET) compiles it with ASan and UBSan, under SCFREE_SANITIZE.
function(scfree_sanitize target)
  if(SCFREE_SANITIZE)
    target_compile_options(${target} PRIVATE ${scfree_checked_options})
  endif()
endfunction()
