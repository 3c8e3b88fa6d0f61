# Parsing these takes most of the time of a small file.
file(CONFIGURE OUTPUT common_headers.cpp CONTENT "")
add_library(common_headers OBJECT ${PROJECT_BINARY_DIR}/common_headers.cpp)
target_precompile_headers(common_headers PRIVATE <algorithm> <chrono> <condition_variable>
    <filesystem> <functional> <map> <memory> <mutex> <optional> <set> <stop_token> <string>
    <variant> <vector>)

# Makes the library of src/<folder>, and gives its name in `name`. It is linked with the folders in
# USES, and may include the headers of those and of the folders in SEES.
function(millrace_library folder)
  cmake_parse_arguments(ARG "" "" "USES;SEES;LINKS" ${ARGN})
  set(root ${PROJECT_SOURCE_DIR}/src)
  file(GLOB files CONFIGURE_DEPENDS ${root}/${folder}/*.cpp ${root}/${folder}/*.h)
  set(allowed ${folder} ${ARG_SEES} ${ARG_USES})
  millrace_check_includes("${files}" "${allowed}")

  string(REPLACE "/" "_" name millrace_${folder})
  list(TRANSFORM ARG_USES REPLACE "/" "_")
  list(TRANSFORM ARG_USES PREPEND millrace_)
  list(FILTER files EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} STATIC ${files})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(${name} PUBLIC ${root})
  target_link_libraries(${name} PUBLIC ${ARG_USES} ${ARG_LINKS})
  set(name ${name} PARENT_SCOPE)
endfunction()

# millrace_folder(<folder> [USES <folder>...] [LINKS <library>...])
#
# Makes the library millrace_<folder> from the sources in src/<folder>. It may include its own
# headers and those of the folders in USES; any other include stops the configuration.
function(millrace_folder folder)
  millrace_library(${folder} ${ARGN})
  target_precompile_headers(${name} REUSE_FROM common_headers)
endfunction()

# The same for a part of the lake module. What it uses of the service's folders is not linked in:
# it finds that in the program that loads it.
function(millrace_module_folder folder)
  millrace_library(${folder} ${ARGN} SEES core platform metadata)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${name} PRIVATE -fno-semantic-interposition)
  target_link_libraries(${name} PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
endfunction()

function(millrace_check_includes files allowed)
  foreach(file IN LISTS files)
    file(STRINGS ${file} includes REGEX "^#include \"")
    foreach(line IN LISTS includes)
      string(REGEX REPLACE "^#include \"(.*)/[^/]*\".*" "\\1" used "${line}")
      if(NOT used IN_LIST allowed)
        message(SEND_ERROR "${file} may use only ${allowed}, but has: ${line}")
      endif()
    endforeach()
  endforeach()
endfunction()
