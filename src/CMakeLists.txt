millrace_folder(core LINKS fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
millrace_folder(platform USES core LINKS SQLite::SQLite3 spdlog::spdlog)

set(base core platform)
millrace_folder(splitter USES ${base})
millrace_folder(replication USES ${base})
millrace_folder(stats USES ${base})
millrace_folder(persist USES ${base} LINKS ZLIB::ZLIB)
millrace_folder(scheduler USES ${base} splitter replication persist LINKS Boost::headers)
millrace_folder(metadata USES ${base})
millrace_folder(sql USES ${base} metadata stats)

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
