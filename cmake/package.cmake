# Installs the headers and the package that find_package(Heddle) reads.
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Heddle")
install(DIRECTORY algorithms backends core DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/heddle"
        FILES_MATCHING PATTERN "*.hpp" PATTERN simt EXCLUDE)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(EXPORT HeddleTargets NAMESPACE Heddle:: DESTINATION "${package_dir}")

configure_package_config_file(cmake/HeddleConfig.cmake.in HeddleConfig.cmake INSTALL_DESTINATION "${package_dir}")
write_basic_package_version_file(HeddleConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/HeddleConfig.cmake" "${PROJECT_BINARY_DIR}/HeddleConfigVersion.cmake"
        DESTINATION "${package_dir}")
