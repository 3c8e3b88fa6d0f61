if(NOT TARGET lake_module)
  return()
endif()

add_library(fuzz_targets STATIC binlog.cpp mysql_protocol.cpp postgres.cpp scalars.cpp
                                settings.cpp sql.cpp stored.cpp targets.cpp)
target_link_libraries(fuzz_targets PUBLIC millrace_connectors_lake millrace_connectors_mysql
    millrace_connectors_postgres millrace_persist millrace_service_cli millrace_service_mysql
    test_support)

millrace_test_program(fuzz_tests seeds_test.cpp)
target_link_libraries(fuzz_tests PRIVATE fuzz_targets)
add_test(NAME fuzz_tests COMMAND fuzz_tests)

add_library(fuzz_entry OBJECT entry.cpp)
target_link_libraries(fuzz_entry PUBLIC fuzz_targets)
if(MILLRACE_SANITIZERS MATCHES fuzzer)
  # Clang and GCC name one template differently, so Debian's libfmt lacks it.
  file(CONFIGURE OUTPUT fmt_instance.cpp CONTENT "#define FMT_HEADER_ONLY
#include <fmt/format.h>
auto instance = &fmt::detail::vformat_to<char>;")
  add_executable(fuzz ${CMAKE_CURRENT_BINARY_DIR}/fmt_instance.cpp)
  target_link_libraries(fuzz PRIVATE fuzz_entry)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
