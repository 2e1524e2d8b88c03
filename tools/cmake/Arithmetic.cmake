# Every operation rounds by itself, and only what is written as fused is, so that the CPU's bits match
# a device's whatever the compiler, the optimization and -march. Programs that use the library get this.
set(scfree_rounding_option -ffp-contract=off)

set(arithmetic_options ${scfree_rounding_option})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # GCC's vectorizer fuses a b - c beside a b + c in spite of that option. So only the functions that
  # name their instruction set have fused instructions, and -march gives the others none. Highway
  # 1.0 also fails to build under a -march with the later parts of AVX-512.
  list(APPEND arithmetic_options -mno-fma -mno-fma4 -mno-avx512f)
endif()
list(TRANSFORM arithmetic_options REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:\\0>")

# No target may set these for itself. GCC accepts a header that was precompiled without them, and then
# compiles each function that names an instruction set with the header's options, not the source's.
add_compile_options(${arithmetic_options})

# scfree_compile_freely(TARGET OPTIONS...) compiles TARGET with OPTIONS in the place of those above, as
# another project's program. It must not share the precompiled headers.
function(scfree_compile_freely target)
  get_target_property(options ${target} COMPILE_OPTIONS)
  list(REMOVE_ITEM options ${arithmetic_options})
  set_target_properties(${target} PROPERTIES COMPILE_OPTIONS "${options};${ARGN}")
endfunction()
