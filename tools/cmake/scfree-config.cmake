include("${CMAKE_CURRENT_LIST_DIR}/scfree-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Translate.cmake")
