# The target `package` makes a tarball, and where Debian's tools are installed a .deb.
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY apps/examples DESTINATION "${CMAKE_INSTALL_DOCDIR}/apps" PATTERN CMakeLists.txt EXCLUDE)

set(CPACK_GENERATOR TGZ)
find_program(SCFREE_SHLIBDEPS dpkg-shlibdeps)
if(SCFREE_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_FILE_NAME "scfree-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The libscfree project" CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Data-parallel loops on every CPU core, OpenCL device and MPI rank")
set(CPACK_PACKAGE_DESCRIPTION
  "A C++20 library that runs the loop around one small function on all of them at\nonce, with its headers, its commands and its manual.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
file(CONFIGURE OUTPUT triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${PROJECT_BINARY_DIR}/triggers")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "opencl-icd, mpi-default-bin, g++, cmake, pkg-config")
if(TARGET scfree::translate AND LIBCLANG_INCLUDE_DIR MATCHES "llvm-([0-9]+)")
  # The translator reads C with these headers.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libclang-common-${CMAKE_MATCH_1}-dev, libc6-dev")
endif()
include(CPack)
