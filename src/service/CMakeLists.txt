millrace_folder(service/engine
                USES ${base} metadata persist replication scheduler sql stats
                     connectors/mysql connectors/mysql/query connectors/postgres
                     connectors/postgres/query connectors/sqlite)
millrace_folder(service/net USES ${base} LINKS Boost::headers)
millrace_folder(service/mysql USES ${base} sql service/net)
millrace_folder(service/http USES ${base} service/net)
millrace_folder(service/cli USES ${base} sql service/engine service/http service/mysql
                LINKS PkgConfig::libmariadb PkgConfig::libedit)
target_compile_definitions(millrace_service_cli PUBLIC MILLRACE_VERSION="${PROJECT_VERSION}")

add_executable(millrace cli/main.cpp)
target_link_libraries(millrace PRIVATE millrace_service_cli CLI11::CLI11)
