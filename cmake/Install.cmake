# `cmake --install`, and with `cpack` a Debian package. An installed tree works wherever it is moved to.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS nanopt nanopt-cc)
install(FILES ${PROJECT_BINARY_DIR}/nanopt-c++ TYPE BIN)
install(TARGETS nanopt_shared nanopt_static EXPORT nanopt FILE_SET HEADERS)
install(DIRECTORY docs/man/ TYPE MAN)
install(DIRECTORY examples TYPE DOC USE_SOURCE_PERMISSIONS)
install(DIRECTORY docs TYPE DOC PATTERN man EXCLUDE)
install(FILES CHANGELOG.md LICENSE README.md TYPE DOC OPTIONAL)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/nanopt)
install(EXPORT nanopt NAMESPACE nanopt:: FILE nanopt-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(nanopt-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/nanopt-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/nanopt.pc.in nanopt.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/nanopt.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The nanopt authors")
set(CPACK_PACKAGE_DESCRIPTION "The nanopt program, the nanopt-cc and nanopt-c++ compilers, and libnanopt.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-22, libgmp-dev, libmpfr-dev")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
