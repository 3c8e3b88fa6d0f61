include(GNUInstallDirs)

install(TARGETS millrace)
if(TARGET lake_module)
  install(TARGETS lake_module LIBRARY DESTINATION lib/millrace)
  if(DUCKDB_LIBRARY STREQUAL "${MILLRACE_DUCKDB}/libduckdb.so")
    install(FILES ${DUCKDB_LIBRARY} DESTINATION lib/millrace)
    install(FILES ${MILLRACE_DUCKDB}/LICENSE TYPE DOC RENAME copyright.duckdb)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${MILLRACE_DUCKDB})
  endif()
endif()
install(FILES millrace.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES millrace.service DESTINATION lib/systemd/system)
install(FILES millrace.conf alerts.yml DESTINATION ${CMAKE_INSTALL_DATADIR}/millrace)
install(FILES ../README.md TYPE DOC)
install(DIRECTORY ../docs TYPE DOC)
install(FILES ../LICENSE TYPE DOC RENAME copyright)
# Only the package writes outside the prefix.
install(FILES millrace.conf DESTINATION /etc/millrace COMPONENT settings EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} millrace ALL /
                                 ${PROJECT_BINARY_DIR} millrace settings /)
set(CPACK_PACKAGE_CONTACT "The Millrace project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION [[
Millrace copies PostgreSQL, MySQL and MariaDB tables into SQLite files,
PostgreSQL or Iceberg, and follows their changes through the source's log. Jobs
are created in SQL, from any MySQL client, and resume after a crash.]])
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS adduser)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA debian/*)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
