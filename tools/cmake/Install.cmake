include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/scfree")
install(TARGETS scfree EXPORT scfree-targets)
install(DIRECTORY include/scfree TYPE INCLUDE)
install(EXPORT scfree-targets NAMESPACE scfree:: DESTINATION "${package_folder}")
install(FILES tools/cmake/scfree-config.cmake tools/cmake/Translate.cmake DESTINATION "${package_folder}")
# Source that builds with one release builds with every later one.
write_basic_package_version_file(scfree-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/scfree-config-version.cmake" DESTINATION "${package_folder}")

# Paths are relative to the file, so that `cmake --install --prefix` and a moved tree both work.
file(RELATIVE_PATH pc_to_include "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(tools/cmake/scfree.pc.in scfree.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/scfree.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
