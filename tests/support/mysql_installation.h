#pragma once

#include <filesystem>
#include <string>
#include <vector>

// The server under test: the MySQL in $MILLRACE_TEST_MYSQL, or else Debian's MariaDB.
namespace millrace::harness {

bool testing_mariadb();

// `needs` is empty, or `mysql` or `mariadb` and perhaps the lowest version, such as 8.4.
bool mysql_meets(const std::vector<std::string>& needs);

// The command that serves `data`, before any option about the network or the log.
std::vector<std::string> mysql_server_command(const std::filesystem::path& data);

// Makes `data` a new data folder, with no binlog and no server UUID yet.
void create_mysql_data(const std::filesystem::path& data);

}  // namespace millrace::harness
