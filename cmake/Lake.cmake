# The lake module is built if DuckDB's C library is in MILLRACE_DUCKDB, or else on the system.
set(MILLRACE_DUCKDB "" CACHE PATH "A folder with libduckdb.so and duckdb.h")
find_library(DUCKDB_LIBRARY duckdb HINTS ${MILLRACE_DUCKDB} NO_CACHE)
find_path(DUCKDB_HEADERS duckdb.h HINTS ${MILLRACE_DUCKDB} NO_CACHE)
if(NOT DUCKDB_LIBRARY OR NOT DUCKDB_HEADERS)
  message(WARNING "DuckDB was not found, so this build cannot use Iceberg or Paimon.")
  return()
endif()

add_library(duckdb SHARED IMPORTED)
set_target_properties(duckdb PROPERTIES IMPORTED_LOCATION ${DUCKDB_LIBRARY}
                                        INTERFACE_INCLUDE_DIRECTORIES ${DUCKDB_HEADERS})
find_package(CURL 7.87 REQUIRED)
pkg_check_modules(snappy REQUIRED IMPORTED_TARGET snappy)
find_library(ROARING_LIBRARY roaring REQUIRED)
