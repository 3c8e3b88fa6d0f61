// The program as its users meet it, with no source.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/service.h"
#include "support/testbed.h"

namespace millrace::harness {
namespace {

using testing::HasSubstr;

class Program : public testing::Test {
 protected:
  Outcome millrace_sql(const std::vector<std::string>& options) const {
    Command command{{millrace_program(), "sql", "--port", service_.port().text()}};
    command.words.insert(command.words.end(), options.begin(), options.end());
    return run_command(command);
  }

  Outcome stock_client(const std::string& sql) const {
    return run_command({{"mariadb", "--no-defaults", "--host=127.0.0.1", "--user=root",
                         "--port=" + service_.port().text(), "--batch", "--execute=" + sql}});
  }

  std::string http_get(const std::string& path) const {
    return exchange_bytes(
        service_.http_port(),
        fmt::format("GET {} HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n", path));
  }

  std::string error_from(const std::string& sql) const {
    return refusal_of([&] { service_.ask(sql); });
  }

  Service service_;
};

TEST_F(Program, AnswersTheStockClient) {
  const Outcome good = stock_client("CREATE DATABASE d; USE d; SHOW TABLES; SELECT 6 * 7 AS n");
  EXPECT_EQ(good.status, 0);
  EXPECT_EQ(good.output, "n\n42\n");
  const Outcome bad = stock_client("PAUSE JOB absent");
  EXPECT_NE(bad.status, 0);
  EXPECT_THAT(bad.output, testing::ContainsRegex("ERROR.*absent"));
}

TEST_F(Program, SqlPrintsEachFormat) {
  const std::string query = "SELECT 42 AS n, 'x' AS s";
  EXPECT_THAT(millrace_sql({"-e", query, "--format", "tsv"}).output, testing::EndsWith("42\tx\n"));
  EXPECT_THAT(millrace_sql({"-e", query, "--format", "json"}).output,
              testing::ContainsRegex(R"("n": ?42,[[:space:]]*"s": ?"x")"));
  EXPECT_THAT(millrace_sql({"-e", query, "--format", "table"}).output,
              testing::ContainsRegex("n .* s.*42 .* x"));
}

TEST_F(Program, SqlRunsAFileUpToItsFirstFailure) {
  const ScratchFolder folder;
  write_file(folder / "script.sql",
             "CREATE DATABASE early; -- a comment; with a semicolon\nSELECT ';';\n"
             "DROP JOB absent;\nCREATE DATABASE late;\n");
  const Outcome outcome = millrace_sql({"-f", folder / "script.sql"});
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.output, HasSubstr("absent"));
  EXPECT_THAT(service_.ask("SHOW DATABASES"),
              testing::AllOf(HasSubstr("early"), testing::Not(HasSubstr("late"))));
}

TEST_F(Program, SqlSaysWhereNoServiceAnswers) {
  service_.stop();
  const Outcome outcome = millrace_sql({"-e", "SELECT 1"});
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.output, HasSubstr(service_.port().text()));
}

TEST_F(Program, ServesHealthAndReadiness) {
  EXPECT_THAT(http_get("/healthz"), testing::StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(http_get("/readyz"), testing::StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(http_get("/absent"), testing::StartsWith("HTTP/1.1 404"));
}

TEST_F(Program, RefusesASecondProcessOnItsFolder) {
  const ReservedPort port;
  const ReservedPort http_port;
  const Outcome second =
      run_command({{millrace_program(), "serve", "--data-dir", service_.data_folder(), "--port",
                    port.text(), "--http-port", http_port.text()}});
  EXPECT_NE(second.status, 0);
  EXPECT_THAT(second.output, HasSubstr(service_.data_folder()));
  EXPECT_EQ(service_.ask("SELECT 1"), "1");
}

TEST_F(Program, StopsCleanlyWithAClientConnected) {
  const auto idle = service_.connect();
  service_.stop();
  EXPECT_THROW(idle->run("SELECT 1"), Disconnection);
}

TEST_F(Program, KeepsDatabasesThroughAKill) {
  service_.ask("CREATE DATABASE kept");
  service_.ask("CREATE DATABASE dropped");
  service_.ask("DROP DATABASE dropped");
  service_.kill();
  service_.start();
  EXPECT_THAT(service_.ask("SHOW DATABASES"), HasSubstr("kept"));
  EXPECT_FALSE(exists(service_.database_file("dropped")));
  EXPECT_THAT(error_from("USE dropped"), HasSubstr("dropped"));
}

TEST_F(Program, ASyntaxErrorSaysWhereAndWhatWasExpected) {
  EXPECT_THAT(error_from("CREATE JOB j\n  ON STREAMIN"),
              testing::AllOf(HasSubstr("line 2"), HasSubstr("column 6"), HasSubstr("STREAMING")));
}

TEST_F(Program, OutlivesClientsThatSpeakAnotherProtocol) {
  exchange_bytes(service_.port(), "GET / HTTP/1.1\r\n\r\n");
  exchange_bytes(service_.port(), std::string("\x01\x00\x00\x01\xff", 5));
  exchange_bytes(service_.http_port(), std::string(64, '\xff') + "\r\n\r\n");
  EXPECT_EQ(service_.ask("SELECT 1"), "1");
  EXPECT_THAT(http_get("/healthz"), testing::StartsWith("HTTP/1.1 200"));
}

}  // namespace
}  // namespace millrace::harness
