#include <gmock/gmock.h>

#include "core/job_options.h"
#include "core/text.h"

namespace millrace {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

Endpoint endpoint_of(const Properties& properties) {
  Findings findings;
  Endpoint endpoint = parse_endpoint(properties, findings);
  EXPECT_THAT(findings.problems(), IsEmpty());
  return endpoint;
}

JobOptions options_of(JobDefinition definition, Findings& findings) {
  definition.source.try_emplace("url", "postgres://me@db/shop");
  return parse_job_options(definition, {{"postgres"}, {"schema"}, "public"}, findings);
}

TableSelection selection_of(const Properties& source, const Properties& target = {}) {
  Findings findings;
  TableSelection selection({.source = source, .target = target}, "public", findings);
  EXPECT_THAT(findings.problems(), IsEmpty());
  return selection;
}

TEST(Endpoint, ReadsEveryPartOfAUrl) {
  const Endpoint found = endpoint_of(
      {{"jdbc_url", "jdbc:PostgreSQL://m%40e:p%2Fw@[::1]:6543/my%20db?sslmode=verify-ca"}});
  EXPECT_EQ(
      std::tie(found.scheme, found.user, found.password, found.host, found.port, found.database),
      std::tuple("postgresql", "m@e", "p/w", "::1", 6543, "my db"));
  EXPECT_EQ(found.ssl_mode, SslMode::kVerifyCa);
}

TEST(Endpoint, PropertiesOverrideTheUrl) {
  const Endpoint found = endpoint_of({{"url", "mysql://a:b@db/c?useSSL=false"},
                                      {"user", "me"},
                                      {"database", "shop"},
                                      {"ssl_mode", "REQUIRED"}});
  EXPECT_EQ(std::tie(found.user, found.password, found.database, found.port),
            std::tuple("me", "b", "shop", 0));
  EXPECT_EQ(found.ssl_mode, SslMode::kRequire);
}

TEST(Endpoint, HonoursOrRefusesWhatAsksForProtection) {
  const auto with = [](const std::string& query) {
    return Properties{{"url", "mysql://me@db/shop?" + query}};
  };
  EXPECT_EQ(endpoint_of(with("useSSL=yes")).ssl_mode, SslMode::kRequire);
  EXPECT_EQ(endpoint_of(with("ssl")).ssl_mode, SslMode::kRequire);
  EXPECT_EQ(endpoint_of(with("tcpKeepAlive&ssl&")).ssl_mode, SslMode::kRequire);
  EXPECT_EQ(endpoint_of(with("ssl&gsslib=auto")).ssl_mode, SslMode::kRequire);
  EXPECT_EQ(endpoint_of(with("ssl-ca=ca.pem")).ssl_mode, SslMode::kVerifyCa);
  EXPECT_EQ(endpoint_of(with("ssl-ca=ca.pem&ssl-mode=REQUIRED")).ssl_mode, SslMode::kRequire);
  EXPECT_EQ(endpoint_of(with("channel_binding=prefer&sslsni=0&useUnicode=true")).ssl_mode,
            SslMode::kPrefer);
  for (const std::string name :
       {"sslcrl", "ssl_min_protocol_version", "ssl", "trustcertificatekeystoreurl",
        "tlsciphersuites", "gssencmode", "requirepeer"}) {
    Findings findings;
    parse_endpoint(with(name + "=require"), findings);
    EXPECT_THAT(findings.problems(), ElementsAre(HasSubstr(name)));
  }
}

TEST(Endpoint, WarnsWhereTlsIsWeakerThanItLooks) {
  const Properties verified = {{"url", "postgres://me@db/shop?sslmode=verify-full&sslrootcert=ca"}};
  const Properties unchecked = {{"url", "postgres://me@db/shop?sslrootcert=ca"}};
  Findings findings;
  parse_endpoint(verified, findings);
  warn_of_weaker_tls(unchecked, verified, findings);
  EXPECT_THAT(findings.warnings(), IsEmpty());
  parse_endpoint(unchecked, findings);
  warn_of_weaker_tls(verified, unchecked, findings);
  EXPECT_THAT(
      findings.warnings(),
      ElementsAre(HasSubstr("checks none"), HasSubstr("was verify-full, and is now only prefer")));
}

TEST(Endpoint, WarnsOfProtectionThatANewUrlDropsUnderTheSameMode) {
  const std::string url = "postgres://me@db/shop?sslmode=require";
  Findings findings;
  warn_of_weaker_tls({{"url", url + "&sslrootcert=ca&channel_binding=require"}}, {{"url", url}},
                     findings);
  EXPECT_THAT(findings.warnings(),
              ElementsAre(HasSubstr("no longer checked"), HasSubstr("channel_binding")));
}

TEST(Endpoint, TakesAndMasksUnescapedPasswords) {
  for (const std::string password : {"plain", "a@b", "a/b", "a?b", "a:b", "a=b", "a&b", "100%"}) {
    const std::string url = "postgres://me:" + password + "@db:1/shop?sslmode=require";
    EXPECT_EQ(endpoint_of({{"url", url}}).password, password);
    EXPECT_EQ(mask_url(url), "postgres://me:***@db:1/shop?sslmode=require");
  }
}

TEST(Endpoint, MasksEveryOtherPlaceForAPassword) {
  EXPECT_EQ(mask_url("mysql://db/shop?user=me&Password=secret"),
            "mysql://db/shop?user=me&Password=***");
  EXPECT_EQ(mask_url("host=db password=secret"), "***");
  EXPECT_EQ(without_secrets(
                Properties{{"PASSWORD", "secret"}, {"uri", "x://a:secret@b"}, {"user", "me"}}),
            (Properties{{"PASSWORD", "***"}, {"uri", "x://a:***@b"}, {"user", "me"}}));
}

TEST(Text, QuotesOnlyTheNamesThatNeedIt) {
  EXPECT_EQ(as_typed("Shop_2"), "Shop_2");
  EXPECT_EQ(as_typed("2nd"), "`2nd`");
  EXPECT_EQ(as_typed("a`b c"), "`a``b c`");
}

TEST(Options, HaveDefaultsAndUnits) {
  Findings findings;
  const JobOptions options = options_of({.properties = {{"keyless_max_bytes", "2 MiB"}},
                                         .source = {{"offset", "Latest"}, {"driver_class", "x"}}},
                                        findings);
  EXPECT_THAT(findings.problems(), IsEmpty());
  EXPECT_THAT(findings.warnings(), ElementsAre(HasSubstr("driver_class")));
  EXPECT_EQ(options.keyless_max_bytes, 2 << 20);
  EXPECT_EQ(options.start, StartMode::kLatest);
  EXPECT_EQ(options.existing_tables, ExistingTables::kMerge);
  EXPECT_EQ(options_of({}, findings).existing_tables, ExistingTables::kRefuse);
}

TEST(Options, ATargetsSnapshotRetentionWinsOverTheJobs) {
  Findings findings;
  const JobOptions options = options_of(
      {.properties = {{"snapshot_retention", "1m"}}, .target = {{"snapshot_retention", "2h"}}},
      findings);
  EXPECT_THAT(findings.problems(), IsEmpty());
  EXPECT_EQ(options.snapshot_retention_seconds, 7200);
}

TEST(Options, EachMistakeIsNamedWithoutThePassword) {
  const std::vector<std::pair<JobDefinition, std::string>> mistakes = {
      {{.source = {{"url", "me:secret@db"}, {"user", "me"}}}, "not of the form"},
      {{.source = {{"url", "postgres://me:secret@db:65536/shop"}}}, "port"},
      {{.source = {{"url", "postgres://me:secret@a,b/shop"}}}, "several hosts"},
      {{.source = {{"url", "postgres://me:secret@db"}}}, "no database"},
      {{.source = {{"url", "postgres://db/shop"}}}, "no user"},
      {{.source = {{"url", "mysql://me:secret@db/shop"}}}, "needs postgres://"},
      {{.source = {{"jdbc_url", "postgres://me:secret@db/shop"}}}, "exactly one"},
      {{.source = {{"password", "secret"}, {"password_file", "f"}}}, "not both"},
      {{.source = {{"pasword", "secret"}}}, R"(Did you mean "password"?)"},
      {{.source = {{"ssl_mode", "maybe"}}}, "ssl_mode is 'maybe'"},
      {{.source = {{"offset", "soon"}}}, "or a position in JSON"},
      {{.source = {{"snapshot_split_size", "0"}}}, "from 1 to"},
      {{.source = {{"snapshot_parallelism", "65"}}}, "from 1 to 64"},
      {{.source = {{"include_tables", "a.b.c"}}}, "has 'a.b.c'"},
      {{.source = {{"table.t.exclude_column", "c"}}}, "Did you mean exclude_columns?"},
      {{.properties = {{"keyless_max_bytes", "9999999999 TB"}}}, "Give a size"},
      {{.target = {{"target_name", "{name}"}}}, "target_name is"},
  };
  for (const auto& [definition, words] : mistakes) {
    Findings findings;
    options_of(definition, findings);
    EXPECT_THAT(findings.problems(),
                ElementsAre(AllOf(HasSubstr(words), Not(HasSubstr("secret")))));
  }
}

TEST(TableSelection, MatchesWildcardsAndQuotedNames) {
  const TableSelection selection = selection_of(
      {{"include_tables", R"(order*, "a.b,*", sales.items)"}, {"exclude_tables", "*_old"}});
  for (const TableName& name :
       {TableName{"public", "orders"}, {"public", "a.b,*"}, {"sales", "items"}}) {
    EXPECT_TRUE(selection.includes(name)) << name.qualified();
  }
  for (const TableName& name :
       {TableName{"sales", "orders"}, {"public", "a.b,c"}, {"public", "orders_old"}}) {
    EXPECT_FALSE(selection.includes(name)) << name.qualified();
  }
  EXPECT_TRUE(selection.names({"sales", "items"}));
  EXPECT_FALSE(selection.names({"public", "orders"}));
  EXPECT_FALSE(selection_of({}).includes({"public", "_millrace_jobs"}));
}

TEST(TableSelection, NamesTargets) {
  const TableName name{"public", "t"};
  EXPECT_EQ(selection_of({}).target_name(name), "t");
  EXPECT_EQ(selection_of({{"schema", "public, sales"}}).target_name(name), "public_t");
  EXPECT_EQ(selection_of({}, {{"target_name", "{table}_of_{schema}"}}).target_name(name),
            "t_of_public");
  EXPECT_EQ(selection_of({{"table.t.target_table", "u"}}).target_name(name), "u");
}

TEST(TableSelection, LeavesOutColumnsButNeverTheKey) {
  const TableSchema schema{.name = {"public", "t"},
                           .columns = {{"pin"}, {"id"}, {"price", {TypeKind::kDecimal}}},
                           .key = {1}};
  Findings findings;
  const TableSchema projected =
      selection_of({{"table.t.exclude_columns", "pin"}, {"table.t.text_columns", "price"}})
          .project(schema, findings);
  const Column as_text{
      .name = "price", .type = {TypeKind::kText}, .own_type = ColumnType{TypeKind::kDecimal}};
  EXPECT_EQ(projected.columns, (std::vector<Column>{{"id"}, as_text}));
  EXPECT_THAT(projected.left_out, ElementsAre(Field(&Column::name, "pin")));
  EXPECT_THAT(projected.key, ElementsAre(0));

  const TableSelection mistaken = selection_of({{"table.t.exclude_columns", "id, prise"}});
  mistaken.check_columns(schema, findings);
  mistaken.project(schema, findings);
  selection_of({{"include_tables", "ordres, none*"}}).check_names({{"public", "orders"}}, findings);
  EXPECT_THAT(findings.problems(),
              ElementsAre(HasSubstr("Did you mean price?"), HasSubstr("id is part of the key"),
                          HasSubstr("Did you mean orders?")));
}

}  // namespace
}  // namespace millrace
