# Installs the headers and the package that find_package(Heddle) reads.
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Heddle")
install(DIRECTORY algorithms backends core DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/heddle"
        FILES_MATCHING PATTERN "*.hpp" PATTERN "*.h" PATTERN "*.f90" PATTERN simt EXCLUDE)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(EXPORT HeddleTargets NAMESPACE Heddle:: DESTINATION "${package_dir}")

get_property(components GLOBAL PROPERTY HEDDLE_COMPONENTS)
configure_package_config_file(cmake/HeddleConfig.cmake.in HeddleConfig.cmake INSTALL_DESTINATION "${package_dir}")
write_basic_package_version_file(HeddleConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/HeddleConfig.cmake" "${PROJECT_BINARY_DIR}/HeddleConfigVersion.cmake"
        DESTINATION "${package_dir}")

if(NOT PROJECT_IS_TOP_LEVEL)
  set(Heddle_FORTRAN_MODULE "${PROJECT_SOURCE_DIR}/algorithms/sparse/bindings/heddle.f90" CACHE INTERNAL "")
else()
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR "")
  string(TOLOWER "heddle-${PROJECT_VERSION}-${HEDDLE_BUILD_KIND}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_PACKAGE_FILE_NAME)
  set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
  set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_LIST_DIR}/archive.cmake")
  include(CPack)
endif()
