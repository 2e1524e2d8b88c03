option(SCFREE_WERROR "Treat compiler warnings as errors" OFF)

# The warnings that every target of this project compiles with.
function(scfree_enable_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor -Woverloaded-virtual
    $<$<BOOL:${SCFREE_WERROR}>:-Werror>)
endfunction()
