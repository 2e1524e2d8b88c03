# scfree_embed(TARGET HEADER NAMESPACE FILES...) gives TARGET the header HEADER, in which the text
# of each file is a `std::string_view` named after the file. The build runs this same script to
# write the header again whenever a file changes.
if(CMAKE_SCRIPT_MODE_FILE)
  set(text "// Generated from OpenCL C files.\n#pragma once\n\n#include <string_view>\n\n")
  string(APPEND text "namespace ${NAMESPACE} {\n")
  foreach(file IN LISTS FILES)
    get_filename_component(name "${file}" NAME_WE)
    file(READ "${file}" contents)
    string(APPEND text "\ninline constexpr std::string_view ${name} = R\"opencl(${contents})opencl\";\n")
  endforeach()
  file(WRITE "${OUTPUT}" "${text}\n}\n")
  return()
endif()

function(scfree_embed target header namespace)
  list(TRANSFORM ARGN PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" OUTPUT_VARIABLE files)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/generated/${target}")
  set(output "${folder}/${header}")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${output}" "-DNAMESPACE=${namespace}" "-DFILES=${files}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${files} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    COMMENT "Embedding ${header}"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
