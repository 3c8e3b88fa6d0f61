#include <gmock/gmock.h>

#include "integration/mysql_test.h"

namespace millrace::harness {
namespace {

class MysqlTls : public MysqlTest {
 protected:
  MysqlTls() { write("CREATE TABLE t (id int PRIMARY KEY)"); }

  // Uses each kind of connection: catalog, chunk and binlog.
  void run_job_with(const Properties& properties) {
    bed_.create_job(properties, {{"existing_tables", "replace"}});
    bed_.require_equal();
    write("INSERT INTO t SELECT count(*) FROM t");
    bed_.require_equal();
    service_.ask("DROP JOB j");
  }
};

TEST_F(MysqlTls, EachModeEncryptsAsItSays) {
  const std::string certificate = source_.enable_tls("127.0.0.1");
  write("ALTER USER app@'127.0.0.1' REQUIRE SSL");
  EXPECT_THAT(bed_.refusal_of_job({{"ssl_mode", "disable"}}), testing::HasSubstr("denied"));
  EXPECT_THAT(bed_.refusal_of_job({{"ssl_cert", certificate + ".absent"}}),
              testing::ContainsRegex("ssl_cert is .*absent"));
  run_job_with({});
  run_job_with({{"ssl_mode", "require"}, {"ssl_rootcert", "never-read.crt"}});
  run_job_with({{"ssl_mode", "verify-full"}, {"ssl_rootcert", certificate}});
}

TEST_F(MysqlTls, VerifiesTheAuthorityAndOnlyInFullTheAddress) {
  const ScratchFolder folder;
  copy_file(source_.enable_tls("127.0.0.1"), folder / "former.crt");
  const std::string certificate = source_.enable_tls("127.0.0.2");
  const auto names_certificate = testing::ContainsRegex("[Cc]ertificate");
  EXPECT_THAT(
      bed_.refusal_of_job({{"ssl_mode", "verify-ca"}, {"ssl_rootcert", folder / "former.crt"}}),
      names_certificate);
  EXPECT_THAT(bed_.refusal_of_job({{"ssl_mode", "verify-full"}, {"ssl_rootcert", certificate}}),
              names_certificate);
  run_job_with({{"ssl_mode", "verify-ca"}, {"ssl_rootcert", certificate}});
}

TEST_F(MysqlTls, ACatalogVerifiesNoAuthorityThatItIsNotGiven) {
  source_.enable_tls("127.0.0.1");
  const Properties login = source_.login();
  const auto read = [&] {
    service_.ask(fmt::format(
        "CREATE CATALOG c PROPERTIES ('type' = 'jdbc', 'jdbc_url' = '{}', 'user' = '{}', "
        "'password' = '{}', 'ssl_mode' = 'verify-ca')",
        login.at("jdbc_url"), login.at("user"), login.at("password")));
    service_.ask("SHOW DATABASES FROM c");
  };
  EXPECT_THAT(read,
              testing::ThrowsMessage<std::exception>(testing::HasSubstr("needs ssl_rootcert")));
}

TEST_F(MysqlTls, OnlyPreferFallsBackToPlainText) {
  const std::string certificate = source_.enable_tls("127.0.0.1");
  bed_.create_job({{"ssl_mode", "require"}});
  bed_.require_equal();

  source_.disable_tls();
  write("INSERT INTO t VALUES (7)");
  bed_.await("SELECT ErrorMsg FROM jobs()", ".*(SSL|TLS).*");
  EXPECT_EQ(copied_ids(), "");
  service_.ask("DROP JOB j FORCE");

  const auto names_tls = testing::ContainsRegex("SSL|TLS");
  EXPECT_THAT(bed_.refusal_of_job({{"ssl_mode", "require"}}), names_tls);
  EXPECT_THAT(bed_.refusal_of_job({{"ssl_mode", "verify-ca"}, {"ssl_rootcert", certificate}}),
              names_tls);
  EXPECT_THAT(
      bed_.refusal_of_job({{"jdbc_url", source_.login()["jdbc_url"] + "?sslMode=REQUIRED"}}),
      names_tls);
  run_job_with({{"ssl_mode", "prefer"}});
}

}  // namespace
}  // namespace millrace::harness
