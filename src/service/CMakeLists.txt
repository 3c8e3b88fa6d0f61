millrace_folder(service/access USES ${base} LINKS OpenSSL::Crypto)
millrace_folder(service/stream USES ${base} sql sql/syntax connectors/sqlite)
millrace_folder(service/engine
                USES ${base} metadata persist replication scheduler sql sql/syntax stats
                     service/access service/stream connectors/mysql connectors/mysql/query
                     connectors/postgres connectors/postgres/query connectors/sqlite
                LINKS ${CMAKE_DL_LIBS})
target_compile_definitions(millrace_service_engine PUBLIC MILLRACE_VERSION="${PROJECT_VERSION}")
millrace_folder(service/net USES ${base} LINKS Boost::headers OpenSSL::SSL)
millrace_folder(service/mysql USES ${base} sql sql/syntax service/access service/net)
millrace_folder(service/http USES ${base} service/access service/net)
millrace_folder(service/monitor USES ${base} sql service/http)
millrace_embed(millrace_service_monitor dashboard dashboard_files.inc)
millrace_folder(service/sync USES ${base} metadata sql service/engine)
millrace_folder(service/cli
                USES ${base} sql sql/syntax connectors/mysql service/access service/engine
                     service/http service/monitor service/mysql service/net service/sync
                LINKS PkgConfig::libmariadb PkgConfig::libedit)

add_library(millrace_main OBJECT cli/main.cpp)
target_link_libraries(millrace_main PRIVATE millrace_service_cli CLI11::CLI11)

function(millrace_link_program name)
  target_link_libraries(${name} PRIVATE millrace_service_cli)
  # The lake module uses these three folders from the program, so all of them must be in it.
  set_target_properties(${name} PROPERTIES ENABLE_EXPORTS ON
      LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,millrace_core,millrace_platform,millrace_metadata")
endfunction()

add_executable(millrace $<TARGET_OBJECTS:millrace_main>)
millrace_link_program(millrace)
