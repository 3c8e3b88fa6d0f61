#include <gmock/gmock.h>

#include "integration/postgres_test.h"

namespace millrace::harness {
namespace {

class PostgresTls : public PostgresTest {
 protected:
  PostgresTls() { write("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)"); }

  // Runs a job, and tells which of "t" and "f" its connections show for being encrypted.
  std::string encryption_with(const Properties& properties) {
    bed_.create_job(properties, {{"existing_tables", "replace"}});
    bed_.require_equal();
    std::string encrypted = ask_source(
        "SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) "
        "WHERE usename = 'app' AND application_name <> 'harness'");
    service_.ask("DROP JOB j");
    await_answer([&] { return ask_source(kJobConnections); }, "0");
    return encrypted;
  }

  static constexpr const char* kJobConnections =
      "SELECT count(*) FROM pg_stat_activity WHERE usename = 'app'";
};

TEST_F(PostgresTls, EachModeEncryptsAsItSays) {
  const std::string certificate = source_.enable_tls("127.0.0.1");
  EXPECT_EQ(encryption_with({{"ssl_mode", "disable"}}), "f");
  EXPECT_EQ(encryption_with({}), "t");
  EXPECT_EQ(encryption_with({{"ssl_mode", "require"}}), "t");
  EXPECT_EQ(encryption_with({{"ssl_mode", "verify-full"}, {"ssl_rootcert", certificate}}), "t");
}

TEST_F(PostgresTls, OnlyVerifyFullChecksTheAddress) {
  const std::string certificate = source_.enable_tls("127.0.0.2");
  EXPECT_THAT(bed_.refusal_of_job({{"ssl_mode", "verify-full"}, {"ssl_rootcert", certificate}}),
              testing::HasSubstr("certificate"));
  EXPECT_EQ(encryption_with({{"ssl_mode", "verify-ca"}, {"ssl_rootcert", certificate}}), "t");
}

TEST_F(PostgresTls, RefusesACertificateFromAnotherAuthority) {
  const ScratchFolder folder;
  copy_file(source_.enable_tls("127.0.0.1"), folder / "former.crt");
  source_.enable_tls("127.0.0.1");
  EXPECT_THAT(
      bed_.refusal_of_job({{"ssl_mode", "verify-ca"}, {"ssl_rootcert", folder / "former.crt"}}),
      testing::HasSubstr("certificate"));
}

TEST_F(PostgresTls, OnlyPreferFallsBackToPlainText) {
  const auto names_tls = testing::ContainsRegex("SSL|TLS");
  EXPECT_THAT(bed_.refusal_of_job({{"ssl_mode", "require"}}), names_tls);
  EXPECT_THAT(bed_.refusal_of_job({{"jdbc_url", source_.login()["jdbc_url"] + "?sslmode=require"}}),
              names_tls);
  EXPECT_EQ(encryption_with({{"ssl_mode", "prefer"}}), "f");
}

TEST_F(PostgresTls, PreferStaysEncryptedUnderAnotherAuthority) {
  const ScratchFolder folder;
  copy_file(source_.enable_tls("127.0.0.1"), folder / "former.crt");
  source_.enable_tls("127.0.0.1");
  EXPECT_EQ(encryption_with({{"ssl_rootcert", folder / "former.crt"}}), "t");
  EXPECT_EQ(encryption_with({{"ssl_rootcert", folder / "absent"}}), "t");
}

TEST_F(PostgresTls, NamesAFileThatItCannotUse) {
  const ScratchFolder folder;
  const std::string certificate = source_.enable_tls("127.0.0.1");
  EXPECT_THAT(bed_.refusal_of_job({{"ssl_mode", "require"}, {"ssl_rootcert", folder / "absent"}}),
              testing::ContainsRegex("ssl_rootcert is .*absent"));
  const std::string key = folder / "locked.key";
  output_of({.words = {"openssl", "genpkey", "-algorithm", "ed25519", "-aes128", "-pass",
                       "pass:word", "-out", key}});
  EXPECT_THAT(bed_.refusal_of_job({{"ssl_cert", certificate}, {"ssl_key", key}}),
              testing::HasSubstr("passphrase"));
}

TEST_F(PostgresTls, ChannelBindingCanBeRequired) {
  const Properties bound = {{"jdbc_url", source_.login()["jdbc_url"] + "?channel_binding=require"}};
  EXPECT_THAT(bed_.refusal_of_job(bound), testing::HasSubstr("channel binding"));
  source_.enable_tls("127.0.0.1");
  EXPECT_EQ(encryption_with(bound), "t");
}

TEST_F(PostgresTls, RequireDoesNotFallBackWhenItReconnects) {
  source_.enable_tls("127.0.0.1");
  bed_.create_job({{"ssl_mode", "require"}});
  bed_.require_equal();

  ask_source("ALTER SYSTEM SET ssl = off");
  source_.stop();
  source_.start();
  write("INSERT INTO t VALUES (2)");
  bed_.await("SELECT ErrorMsg FROM jobs()", ".*(SSL|TLS).*");
  EXPECT_EQ(bed_.replica()->ask("SELECT id FROM t"), "1");
}

}  // namespace
}  // namespace millrace::harness
