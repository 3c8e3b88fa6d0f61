#include <gmock/gmock.h>
#include <mysql.h>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <future>
#include <random>
#include <sstream>

#include "core/error.h"
#include "core/text.h"
#include "platform/log.h"
#include "service/cli/sql_command.h"
#include "service/mysql/connection.h"
#include "service/mysql/server.h"
#include "service/raw_socket.h"
#include "support/waiting.h"

namespace millrace::mysql {
namespace {

using namespace std::chrono_literals;
using harness::eventually;
using harness::RawSocket;
using testing::HasSubstr;

std::atomic<int> statements_running = 0;

// Its statements are a word and a number, each giving the protocol something to carry.
class PuppetSession final : public sql::Session {
 public:
  explicit PuppetSession(sql::Client client) : client_(std::move(client)) {}

  void execute(std::string_view text, std::span<const Value> parameters, sql::ResultSink& sink,
               const std::stop_token& stop) override {
    const std::shared_ptr<void> counted(nullptr, [](void*) { --statements_running; });
    ++statements_running;
    const auto words = split_unquoted(text, ' ');
    const auto number = parse_number<std::uint32_t>(words.back()).value_or(0);
    if (words[0] == "wait") wait_for(stop);
    if (words[0] == "cancel") client_.kill({number, /*query_only=*/true});
    if (words[0] == "hurry") write_timeout_ = std::chrono::milliseconds(number);
    if (words[0] == "fail") throw Error(Reason::kSyntax, "as asked");
    if (words[0] == "echo") echo(parameters, sink);
    if (words[0] != "text" && words[0] != "flood") return;
    sink.begin({{"text"}});
    const std::string value(number, 'x');
    do {
      sink.row(std::array{ValueView::text(value)});
    } while (words[0] == "flood");
  }
  std::vector<sql::ResultColumn> describe(std::string_view text,
                                          const std::stop_token& /*stop*/) override {
    return text.starts_with("echo") ? echo_columns() : std::vector<sql::ResultColumn>{};
  }
  void use(const std::string& database, const std::stop_token& /*stop*/) override {
    if (database != "shop") throw Error(Reason::kNotFound, "no such database");
  }
  void reset() override {}
  std::size_t warning_count() const override { return 0; }
  bool autocommit() const override { return true; }
  Duration write_timeout() const override { return write_timeout_; }
  Duration idle_timeout() const override { return 1h; }

 private:
  static std::vector<sql::ResultColumn> echo_columns() {
    return {{"i", {TypeKind::kInteger}},
            {"d", {TypeKind::kDouble}},
            {"t", {TypeKind::kTimestamp}},
            {"n", {TypeKind::kDecimal, 10, 2}},
            {"null"},
            {"long"}};
  }
  static void echo(std::span<const Value> parameters, sql::ResultSink& sink) {
    std::vector<ValueView> row(echo_columns().size());
    for (std::size_t i = 0; i < std::min(row.size(), parameters.size()); ++i) {
      row[i] = parameters[i].view();
    }
    sink.begin(echo_columns());
    sink.row(row);
  }
  static void wait_for(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait(lock, stop, [] { return false; });
    throw Error(Reason::kCanceled, "canceled");
  }

  sql::Client client_;
  Duration write_timeout_ = 60s;
};

std::unique_ptr<sql::Session> open_puppet(sql::Client client) {
  return std::make_unique<PuppetSession>(std::move(client));
}

struct StockClient {
  // The first column of every result, or the error's number.
  std::string ask(std::string_view text) const {
    if (mysql_real_query(get(), text.data(), text.size()) != 0) return error();
    std::string answer;
    do {
      MYSQL_RES* rows = mysql_store_result(get());
      answer += rows == nullptr ? "ok" : mysql_fetch_row(rows)[0];
      mysql_free_result(rows);
    } while (mysql_next_result(get()) == 0);
    return mysql_errno(get()) == 0 ? answer : answer + error();
  }
  std::string error() const { return std::to_string(mysql_errno(get())); }
  MYSQL* get() const { return handle.get(); }

  std::unique_ptr<MYSQL, decltype(&mysql_close)> handle{mysql_init(nullptr), mysql_close};
};

class Wire : public testing::Test {
 protected:
  void SetUp() override {
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    log::set_level(log::Level::kError);
    start({});
  }
  void start(const Limits& limits) {
    server_ = std::make_unique<Server>(ServerOptions{.limits = limits});
    server_->start({&gate_}, open_puppet);
  }
  StockClient connect(const char* user = "root", const char* password = "",
                      const char* database = nullptr, const char* plugin = "") const {
    StockClient client;
    if (*plugin != '\0') mysql_options(client.get(), MYSQL_DEFAULT_AUTH, plugin);
    mysql_real_connect(client.get(), "127.0.0.1", user, password, database, server_->port(),
                       nullptr, 0);
    return client;
  }

  access::Users users_{{}, {}};
  access::Gate gate_{users_};
  std::unique_ptr<Server> server_;
};

TEST_F(Wire, AdmitsOnlyRootWithNoPassword) {
  for (const char* plugin : {"mysql_native_password", "caching_sha2_password"}) {
    EXPECT_EQ(connect("root", "", "shop", plugin).ask("nothing"), "ok") << plugin;
    EXPECT_EQ(connect("root", "guess", nullptr, plugin).error(), "1045") << plugin;
  }
  EXPECT_EQ(connect("guest").error(), "1045");
  EXPECT_EQ(connect("root", "", "absent").error(), "1049");
}

TEST_F(Wire, AnswersTheSmallCommands) {
  const StockClient client = connect();
  EXPECT_EQ(mysql_ping(client.get()), 0);
  EXPECT_EQ(mysql_select_db(client.get(), "shop"), 0);
  EXPECT_EQ(mysql_reset_connection(client.get()), 0);
  EXPECT_NE(mysql_dump_debug_info(client.get()), 0);
  EXPECT_EQ(client.ask("fail"), "1064");
  EXPECT_EQ(client.ask("text 2"), "xx");
}

TEST_F(Wire, RunsSeveralStatementsUpToTheFirstFailure) {
  const StockClient client = connect();
  ASSERT_EQ(mysql_set_server_option(client.get(), MYSQL_OPTION_MULTI_STATEMENTS_ON), 0);
  EXPECT_EQ(client.ask("text 1; nothing; text 2;"), "xokxx");
  EXPECT_EQ(client.ask("text 1; fail; text 2"), "x1064");
}

TEST_F(Wire, SplitsLongRowsIntoFrames) {
  const StockClient client = connect();
  // With its four bytes of length, the first fills a frame exactly.
  for (const std::size_t size : {kMaxFrameBytes - 4, kMaxFrameBytes + 100}) {
    EXPECT_EQ(client.ask(fmt::format("text {}", size)).size(), size);
  }
}

TEST_F(Wire, CarriesPreparedValuesBothWays) {
  const StockClient client = connect();
  const std::unique_ptr<MYSQL_STMT, decltype(&mysql_stmt_close)> statement(
      mysql_stmt_init(client.get()), mysql_stmt_close);
  ASSERT_EQ(mysql_stmt_prepare(statement.get(), "echo ? ? ? ? ? ?", -1), 0);
  short whole = -2;
  double real = 0.25;
  MYSQL_TIME time{2024, 3, 9, 21, 0, 1, 500000};
  std::string decimal = "9.5";
  std::array<MYSQL_BIND, 6> in{{{.buffer = &whole, .buffer_type = MYSQL_TYPE_SHORT},
                                {.buffer = &real, .buffer_type = MYSQL_TYPE_DOUBLE},
                                {.buffer = &time, .buffer_type = MYSQL_TYPE_DATETIME},
                                {.buffer = decimal.data(),
                                 .buffer_length = decimal.size(),
                                 .buffer_type = MYSQL_TYPE_NEWDECIMAL},
                                {.buffer_type = MYSQL_TYPE_NULL},
                                {.buffer_type = MYSQL_TYPE_STRING}}};
  mysql_stmt_bind_param(statement.get(), in.data());
  for (const char* part : {"ab", "cd"}) mysql_stmt_send_long_data(statement.get(), 5, part, 2);
  ASSERT_EQ(mysql_stmt_execute(statement.get()), 0) << mysql_stmt_error(statement.get());

  std::array<std::array<char, 40>, 6> texts{};
  std::array<MYSQL_BIND, 6> out{};
  for (std::size_t i = 0; i < out.size(); ++i) {
    out[i] = {.buffer = texts[i].data(), .buffer_length = 40, .buffer_type = MYSQL_TYPE_STRING};
  }
  mysql_stmt_bind_result(statement.get(), out.data());
  ASSERT_EQ(mysql_stmt_fetch(statement.get()), 0);
  EXPECT_EQ(join_each(texts, "|", [](const auto& text) { return text.data(); }),
            "-2|0.25|2024-03-09 21:00:01.500000|9.50||abcd");
  EXPECT_EQ(mysql_stmt_fetch(statement.get()), MYSQL_NO_DATA);
}

TEST_F(Wire, KillQueryEndsOneStatementAndKeepsItsConnection) {
  const StockClient waiter = connect();
  const std::string cancel = fmt::format("cancel {}", mysql_thread_id(waiter.get()));
  auto waited = std::async(std::launch::async, [&] { return waiter.ask("wait"); });
  ASSERT_TRUE(eventually([] { return statements_running == 1; }));
  EXPECT_EQ(connect().ask(cancel), "ok");
  EXPECT_EQ(waited.get(), "1317");
  EXPECT_EQ(waiter.ask("text 1"), "x");
}

TEST_F(Wire, CancelsWhenTheClientVanishesOrTheServerStops) {
  const StockClient leaver = connect();
  const StockClient stayer = connect();
  for (const StockClient* client : {&leaver, &stayer}) mysql_send_query(client->get(), "wait", 4);
  ASSERT_TRUE(eventually([] { return statements_running == 2; }));
  ::shutdown(mysql_get_socket(leaver.get()), SHUT_RDWR);
  EXPECT_TRUE(eventually([] { return statements_running == 1; }));
  server_->stop();
  EXPECT_EQ(statements_running, 0);
}

TEST_F(Wire, DropsAClientThatStopsReading) {
  const StockClient client = connect();
  ASSERT_EQ(client.ask("hurry 500"), "ok");
  ASSERT_EQ(mysql_query(client.get(), "flood 100000"), 0);
  EXPECT_TRUE(eventually([] { return statements_running == 0; }));
}

TEST_F(Wire, BoundsConnectionsAndHandshakes) {
  start({.connections = 1});
  std::optional<StockClient> first = connect();
  EXPECT_EQ(connect().error(), "1040");
  first.reset();
  EXPECT_TRUE(eventually([this] { return connect().error() == "0"; }));
  start({.handshake_time = 50ms});
  EXPECT_THAT(RawSocket(server_->port()).read_until_closed(), HasSubstr("time limit"));
}

TEST_F(Wire, RefusesOversizedAndForeignPackets) {
  for (const std::size_t size : {Limits().packet_bytes, kMaxFrameBytes + 100}) {
    EXPECT_EQ(connect().ask(std::string(size, 'x')), "1153");
  }
  for (const auto& [bytes, refusal] : {std::pair{"\xff\xff\xff\x01", "limit of 65536"},
                                       {"GET / HTTP/1.0\r\n\r\n", "MySQL"},
                                       {"\x01\x01\x01\x01", "limit"}}) {
    const RawSocket socket(server_->port());
    socket.send(bytes);
    EXPECT_THAT(socket.read_until_closed(), HasSubstr(refusal));
  }
}

TEST_F(Wire, TheSqlCommandStopsAtAFailureAndNamesItsLine) {
  cli::ServiceClient client({.port = server_->port()});
  std::ostringstream out;
  EXPECT_THAT(
      [&] { run_script(client, "text 2;\n\nfail; text 3", cli::OutputFormat::kTsv, out, out); },
      testing::ThrowsMessage<Error>(HasSubstr("line 3: as asked")));
  EXPECT_EQ(out.str(), "text\nxx\n");
}

struct RecordedTransport final : net::Transport {
  void add_packet(std::uint8_t sequence, std::string_view payload) {
    put_integer(input, payload.size(), 3);
    put_integer(input, sequence, 1);
    input += payload;
  }
  bool read(std::string& into, std::size_t most, Instant /*deadline*/) override {
    if (input.empty()) throw net::Disconnected("no more");
    into.append(input, 0, most);
    input.erase(0, most);
    return true;
  }
  void write(std::string_view bytes, Instant /*deadline*/) override { output += bytes; }

  std::string input;
  std::string output;
};

TEST(WireGarbage, NeverPutsAConnectionOutOfStep) {
  constexpr std::array<char, 10> kCommands{2, 3, 4, 0x16, 0x17, 0x17, 0x17, 0x18, 0x1a, 0x1b};
  std::string login;
  put_integer(login, capability::kProtocol41 | capability::kSecureConnection, 4);
  login += std::string(28, '\0') + "root" + std::string(2, '\0');
  access::Users users({}, {});
  access::Gate gate(users);
  std::mt19937 random(3);
  for (int round = 0; round < 300; ++round) {
    RecordedTransport transport;
    transport.add_packet(1, login);
    transport.add_packet(0,
                         "\x16"
                         "echo ? ? ?");
    for (int packets = 0; packets < 20; ++packets) {
      std::string packet(1, kCommands[random() % kCommands.size()]);
      put_integer(packet, 1, 4);  // the statement's id
      // Small bytes are the ones that mean types and lengths.
      for (std::size_t left = random() % 48; left > 0; --left) {
        packet += static_cast<char>(random() % 4 == 0 ? random() : random() % 14);
      }
      transport.add_packet(0, packet.substr(0, random() % 8 == 0 ? random() % 6 : packet.size()));
    }
    transport.add_packet(0, "\x03text 7");
    Connection(transport, {}, {}, open_puppet).serve({&gate}, {});
    ASSERT_THAT(transport.output, HasSubstr("\x07xxxxxxx")) << "in round " << round;
  }
}

}  // namespace
}  // namespace millrace::mysql
