set(MILLRACE_SEAWEEDFS "" CACHE PATH "An installation of SeaweedFS, for S3 and a REST catalog")
if(NOT MILLRACE_PYICEBERG OR NOT MILLRACE_SEAWEEDFS)
  return()
endif()

file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  cmake_path(GET file STEM module)
  string(REPLACE test_ lake_ name ${module})
  add_test(NAME ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND ${MILLRACE_PYICEBERG}/bin/python -B -m unittest --verbose tests.lake.${module})
  set_tests_properties(${name} PROPERTIES LABELS integration COST 40 TIMEOUT 900 ENVIRONMENT
      "MILLRACE=$<TARGET_FILE:millrace>;MILLRACE_SEAWEEDFS=${MILLRACE_SEAWEEDFS}")
endforeach()
