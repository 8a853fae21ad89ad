# The HTML page, the CSV file, the flow graphs and the Perfetto timeline.

# Vega is one file as its makers and conda-forge ship it, and a file for each module in Debian.
find_path(Vega_DIR NAMES vega.min.js vega-view.min.js PATHS ENV Vega_DIR ENV CONDA_PREFIX NO_CMAKE_FIND_ROOT_PATH
          PATH_SUFFIXES share/javascript/vega lib/node_modules/vega-cli/node_modules/vega/build
                        lib/node_modules/vega/build node_modules/vega/build
          DOC "The folder of the chart library that HTML reports embed")
file(GLOB vega_files "${Vega_DIR}/vega.min.js" "${Vega_DIR}/vega-view.min.js")
if(NOT vega_files)
  message(STATUS "Vega was not found, so heddle will refuse --report")
endif()

file(GLOB page_files CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/page/*")
set(page_source "${CMAKE_CURRENT_BINARY_DIR}/generated/page.cpp")
add_custom_command(
  OUTPUT "${page_source}" DEPENDS ${page_files} ${vega_files} VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DVEGA=${Vega_DIR}" "-DOUTPUT=${page_source}" -P "${CMAKE_CURRENT_LIST_DIR}/page/embed.cmake")
set_source_files_properties("${page_source}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -Wno-overlength-strings)

add_library(heddle_exports STATIC report/csv_report.cpp report/dot_report.cpp report/figures.cpp
            report/flow_diagram.cpp report/html_report.cpp report/mic_exports.cpp report/perfetto_timeline.cpp report/tracks.cpp "${page_source}")
target_link_libraries(heddle_exports PUBLIC heddle_profile PRIVATE heddle_report fmt::fmt nlohmann_json::nlohmann_json)
heddle_compile_together(heddle_exports)
heddle_compile_quickly(heddle_exports)
