option(SCFREE_WERROR "Treat compiler warnings as errors" OFF)

# The warnings that every target of this project compiles with.
function(scfree_enable_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor -Woverloaded-virtual
    # Clang would count the local names of the other sources in a joined file.
    $<$<AND:$<BOOL:${SCFREE_UNITY}>,$<CXX_COMPILER_ID:Clang>>:-Wno-shadow>
    $<$<BOOL:${SCFREE_WERROR}>:-Werror>)
endfunction()
