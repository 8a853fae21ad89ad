# Writes the C++ file OUTPUT, which holds page.html with its style, its scripts and the Vega of the folder VEGA in it.
cmake_minimum_required(VERSION 3.21)

# Each list is in an order in which a file needs only those before it.
set(scripts format elements chart bar_chart xy_chart column_chart heat_chart timeline_chart
            runs summary times kernels lanes flow_graph mic ranks details study benchmark main)
set(vega_modules util canvas time format loader dataflow statistics scale scenegraph expression selection functions
                 runtime event-selector parser view transforms view-transforms encode label)

if(EXISTS "${VEGA}/vega.min.js")
  set(modules vega)
  set(licence_files "${VEGA}/LICENSE" "${VEGA}/../LICENSE")
elseif(EXISTS "${VEGA}/vega-view.min.js")
  list(TRANSFORM vega_modules PREPEND vega- OUTPUT_VARIABLE modules)
  set(licence_files "${VEGA}/../../doc/libjs-vega/copyright")
endif()

set(page "")
if(DEFINED modules)
  file(READ "${CMAKE_CURRENT_LIST_DIR}/modules.js" library)
  foreach(module IN LISTS modules)
    file(READ "${VEGA}/${module}.min.js" text)
    string(REGEX REPLACE "//# sourceMappingURL=[^\n]*" "" text "${text}")
    string(APPEND library "addModule(\"${module}\", function (exports, module, require) {\n${text}});\n")
  endforeach()

  foreach(file IN LISTS licence_files)
    if(EXISTS "${file}")
      file(READ "${file}" licence)
      string(REPLACE "&" "&amp;" licence "${licence}")
      string(REPLACE "<" "&lt;" licence "${licence}")
      break()
    endif()
  endforeach()

  foreach(name IN LISTS scripts)
    file(READ "${CMAKE_CURRENT_LIST_DIR}/${name}.js" text)
    string(APPEND script "${text}")
  endforeach()

  file(READ "${CMAKE_CURRENT_LIST_DIR}/style.css" style)
  file(READ "${CMAKE_CURRENT_LIST_DIR}/page.html" page)
endif()

# The profile's figures go between the two strings.
set(data ")heddle_page\";\nextern const char page_end[] = R\"heddle_page(")
if(page STREQUAL "")
  set(page "@data@")
endif()
string(CONFIGURE "${page}" page @ONLY)
file(WRITE "${OUTPUT}" "namespace heddle::perf {\nextern const char page_start[] = R\"heddle_page(${page})heddle_page\";\n}\n")
