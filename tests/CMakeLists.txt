find_package(GTest REQUIRED)

# Tests are many and short: parsing GoogleTest and optimising would take longer than running them.
add_compile_options($<$<CONFIG:Release>:-O0>)
file(CONFIGURE OUTPUT test_headers.cpp CONTENT "")
add_library(test_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/test_headers.cpp)
target_link_libraries(test_headers PRIVATE GTest::gmock)
target_precompile_headers(test_headers PRIVATE <gmock/gmock.h> <chrono> <filesystem>)

function(millrace_test_program name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE GTest::gmock GTest::gtest_main)
  target_precompile_headers(${name} REUSE_FROM test_headers)
endfunction()

# millrace_tests(<folder> [<library>...]) makes the program <folder>_tests from tests/<folder>.
function(millrace_tests folder)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.cpp)
  string(REPLACE "/" "_" name ${folder}_tests)
  millrace_test_program(${name} ${files})
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_subdirectory(support)
add_subdirectory(integration)
millrace_tests(sql millrace_sql test_support)
millrace_tests(service millrace_service_cli test_support)
millrace_tests(simulation millrace_scheduler)
