set(MILLRACE_OTHER_POSTGRES "" CACHE STRING
    "Installations of other PostgreSQL versions, each of which runs a part of the tests")
set(MILLRACE_MYSQL "" CACHE STRING "An installation of MySQL, which runs every test that MariaDB runs")
set(MILLRACE_OTHER_MYSQL "" CACHE STRING
    "Installations of other MySQL versions, each of which runs a part of the tests")

file(GLOB files CONFIGURE_DEPENDS *.cpp)
millrace_test_program(integration_tests ${files})
target_link_libraries(integration_tests PRIVATE test_support)
target_compile_definitions(integration_tests PRIVATE MILLRACE_SOURCES="${PROJECT_SOURCE_DIR}/src")
add_dependencies(integration_tests millrace millrace_faulty)

# The cases mostly wait for servers, so they are dealt into shards that run side by side.
function(millrace_integration_shards name count filter)
  math(EXPR last "${count} - 1")
  foreach(shard RANGE ${last})
    add_test(NAME ${name}_${shard} COMMAND integration_tests --gtest_filter=${filter})
    set_tests_properties(${name}_${shard} PROPERTIES LABELS integration COST 60 TIMEOUT 900
        ENVIRONMENT "GTEST_TOTAL_SHARDS=${count};GTEST_SHARD_INDEX=${shard};${ARGN}")
  endforeach()
endfunction()

millrace_integration_shards(broken_network 1 "BrokenNetwork.*")
set_tests_properties(broken_network_0 PROPERTIES COST 200)
millrace_integration_shards(integration 8 "-Mysql*:*Iceberg*:BrokenNetwork.*")
millrace_integration_shards(mariadb 4 "Mysql*-*Iceberg*")
if(MILLRACE_PYICEBERG)
  millrace_integration_shards(iceberg 3 "*Iceberg*")
endif()
if(MILLRACE_MYSQL)
  millrace_integration_shards(mysql 6 "Mysql*-*Iceberg*" MILLRACE_TEST_MYSQL=${MILLRACE_MYSQL}/bin)
endif()

# What differs between versions: the catalog, the log's messages and what a publication can do.
set(version_sensitive basic types partitions transactions writes_during_copy generated_columns
    replica_identity given_slot slot_lost change_in_place failover_slot young_publication
    change_add_table_with_open_writer backlog_*)
list(TRANSFORM version_sensitive PREPEND "PostgresScenario.Plays/")
list(APPEND version_sensitive "PostgresValues.*" "PostgresCatalog.PushesDown*" "PostgresToPostgres.Plays/finish_leftovers")
list(JOIN version_sensitive ":" version_sensitive)
foreach(installation IN LISTS MILLRACE_OTHER_POSTGRES)
  cmake_path(GET installation FILENAME name)
  millrace_integration_shards(${name} 1 ${version_sensitive}
                              MILLRACE_TEST_POSTGRES=${installation}/bin)
endforeach()

# Likewise: the statements that show the log, its events, the types and the default for GTIDs.
set(version_sensitive basic compressed_transactions partial_json xa gtid_gaps gtid_tags
    hidden_columns generated_primary_key refused_rights change_in_place change_cascade)
list(TRANSFORM version_sensitive PREPEND "MysqlScenario.Plays/")
list(APPEND version_sensitive "MysqlValues.*ByLog" "MysqlCatalog.PushesDown*" "MysqlOffset.*" "MysqlFailover.CarriesOnAt*")
list(JOIN version_sensitive ":" version_sensitive)
foreach(installation IN LISTS MILLRACE_OTHER_MYSQL)
  cmake_path(GET installation FILENAME name)
  millrace_integration_shards(${name} 2 ${version_sensitive}
                              MILLRACE_TEST_MYSQL=${installation}/bin)
endforeach()
