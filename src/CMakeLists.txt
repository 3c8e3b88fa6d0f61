millrace_folder(core LINKS fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
millrace_folder(platform USES core LINKS SQLite::SQLite3 spdlog::spdlog)

set(base core platform)
millrace_folder(splitter USES ${base})
millrace_folder(replication USES ${base})
millrace_folder(stats USES ${base})
millrace_folder(persist USES ${base} LINKS ZLIB::ZLIB)
millrace_folder(scheduler USES ${base} splitter replication persist LINKS Boost::headers)
millrace_folder(metadata USES ${base})
millrace_folder(sql/syntax USES ${base})
millrace_folder(sql USES ${base} metadata stats sql/syntax)

millrace_folder(connectors/remote USES ${base})
millrace_folder(connectors/mysql/values USES ${base} LINKS ZLIB::ZLIB)
millrace_folder(connectors/mysql/binlog USES ${base} connectors/mysql/values
                LINKS ZLIB::ZLIB PkgConfig::libzstd)
millrace_folder(connectors/mysql USES ${base} metadata connectors/mysql/values connectors/mysql/binlog
                LINKS PkgConfig::libmariadb ${MYSQL_CONNECTOR_LIBRARY})
millrace_folder(connectors/mysql/query
                USES ${base} connectors/remote connectors/mysql connectors/mysql/values)
millrace_folder(connectors/postgres USES ${base} metadata LINKS PkgConfig::libpqxx PkgConfig::libpq)
millrace_folder(connectors/postgres/destination USES ${base} connectors/postgres)
millrace_folder(connectors/postgres/query
                USES ${base} connectors/remote connectors/postgres connectors/postgres/destination)
millrace_folder(connectors/sqlite USES ${base})

add_subdirectory(service)

if(TARGET duckdb)
  millrace_module_folder(connectors/lake
      LINKS duckdb CURL::libcurl OpenSSL::Crypto ZLIB::ZLIB PkgConfig::libzstd PkgConfig::snappy)
  millrace_module_folder(connectors/paimon USES connectors/lake LINKS ${ROARING_LIBRARY})
  set(iceberg connectors/lake connectors/iceberg)
  millrace_module_folder(connectors/iceberg USES connectors/lake)
  millrace_module_folder(connectors/iceberg/destination USES ${iceberg})
  millrace_module_folder(connectors/iceberg/query USES ${iceberg} connectors/iceberg/destination)

  add_library(lake_module MODULE connectors/module/entry.cpp)
  set_target_properties(lake_module PROPERTIES PREFIX "" OUTPUT_NAME millrace-lake INSTALL_RPATH $ORIGIN
                                               LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  target_compile_definitions(lake_module PRIVATE MILLRACE_VERSION="${PROJECT_VERSION}")
  target_link_libraries(lake_module PRIVATE millrace_connectors_iceberg_query millrace_connectors_paimon)
  add_dependencies(millrace lake_module)
endif()
