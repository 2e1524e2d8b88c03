# scfree_translate(TARGET FILES...) translates C files, adds the results to TARGET in their place, and
# links it with the library. The translator gets the target's include folders and definitions, and
# those among the flags for C.
function(scfree_translate target)
  if(NOT TARGET scfree::translate)
    message(FATAL_ERROR "This scfree was built without scfree-translate, which needs libclang-dev.")
  endif()
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(NOT "CXX" IN_LIST languages)
    message(FATAL_ERROR "scfree_translate writes C++: add CXX to the languages of project().")
  endif()
  set(folders "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  set(c_flags "")
  foreach(config "" ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
    string(TOUPPER "CMAKE_C_FLAGS_${config}" variable)
    string(REGEX REPLACE "_$" "" variable "${variable}")
    separate_arguments(flags NATIVE_COMMAND "${${variable}}")
    list(FILTER flags INCLUDE REGEX "^-[DI].")
    foreach(flag IN LISTS flags)
      list(APPEND c_flags "$<$<OR:$<STREQUAL:${config},>,$<CONFIG:${config}>>:${flag}>")
    endforeach()
  endforeach()
  foreach(file IN LISTS ARGN)
    get_filename_component(source "${file}" ABSOLUTE)
    file(RELATIVE_PATH name "${CMAKE_CURRENT_SOURCE_DIR}" "${source}")
    string(REPLACE "../" "__/" name "${name}")
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${target}_translated/${name}.cpp")
    get_filename_component(folder "${output}" DIRECTORY)
    add_custom_command(OUTPUT "${output}"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
      COMMAND scfree::translate "${source}" -o "${output}" --depfile "${output}.d" "${c_flags}"
        "$<$<BOOL:${folders}>:-I$<JOIN:${folders},;-I>>"
        "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
      DEPENDS "${source}" scfree::translate
      DEPFILE "${output}.d"
      COMMENT "Translating ${file}"
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE "${output}")
  endforeach()
  # Unlike target_link_libraries, this suits targets that use either of its two forms.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES scfree::scfree)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES $<LINK_ONLY:scfree::scfree>)
endfunction()
