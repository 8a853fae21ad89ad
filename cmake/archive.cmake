# cpack reads this. With -D HEDDLE_GPU_BUILD=FOLDER, the archive gets that build's workers too.
if(HEDDLE_GPU_BUILD)
  file(REAL_PATH "${HEDDLE_GPU_BUILD}" folder)
  if(NOT EXISTS "${folder}/cmake_install.cmake")
    message(FATAL_ERROR "HEDDLE_GPU_BUILD is ${folder}, which is not a build folder")
  endif()
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${folder}" Heddle workers /)
endif()
