#pragma once

#include <string>

#include "platform/sqlite.h"

// The tables in which jobs keep their progress. They exist only while a job writes the database.
namespace millrace::embedded {

void make_progress_tables(sqlite::Connection& connection);

// Takes the job out of them, and drops them if it was the last.
void forget_job(sqlite::Connection& connection, const std::string& job);

// The name of the job that writes this table; empty if none does.
std::string owner_of(sqlite::Connection& connection, const std::string& target);

}  // namespace millrace::embedded
