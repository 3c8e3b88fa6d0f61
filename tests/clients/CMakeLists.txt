set(MILLRACE_MYSQL_CLIENT "" CACHE STRING "An installation of MySQL's command-line client")

# Debian's Python packages are for this interpreter alone.
find_program(MILLRACE_PYTHON python3 HINTS /usr/bin)
add_test(NAME clients COMMAND ${MILLRACE_PYTHON} -B -m unittest discover --verbose
                              --start-directory tests/clients --top-level-directory .
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(clients PROPERTIES LABELS integration COST 20 TIMEOUT 300 ENVIRONMENT
    "MILLRACE=$<TARGET_FILE:millrace>;MILLRACE_MYSQL_CLIENT=${MILLRACE_MYSQL_CLIENT}")
