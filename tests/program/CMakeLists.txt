set(MILLRACE_PROMTOOL promtool CACHE STRING "Prometheus's checker of metrics and rules")

set(environment MILLRACE=$<TARGET_FILE:millrace> MILLRACE_BUILD=${PROJECT_BINARY_DIR}
    MILLRACE_MYSQL_CLIENT=${MILLRACE_MYSQL_CLIENT} MILLRACE_PROMTOOL=${MILLRACE_PROMTOOL})
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  cmake_path(GET file STEM module)
  string(REPLACE test_ program_ name ${module})
  add_test(NAME ${name} COMMAND ${MILLRACE_PYTHON} -B -m unittest --verbose tests.program.${module}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS integration COST 20 TIMEOUT 600
                                          ENVIRONMENT "${environment}")
endforeach()
