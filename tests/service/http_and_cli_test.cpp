#include <gmock/gmock.h>

#include <sstream>

#include "core/error.h"
#include "service/cli/line_editor.h"
#include "service/cli/result_printer.h"
#include "service/http/server.h"
#include "service/http/site.h"
#include "service/raw_socket.h"

namespace millrace {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

std::string http_exchange(const http::Server& server, std::string_view request) {
  const harness::RawSocket socket(server.port());
  socket.send(request);
  return socket.read_until_closed();
}

TEST(Http, ReportsHealthAndReadiness) {
  access::Users users({}, {});
  access::Gate gate(users);
  http::Site site;
  const http::Server server({}, [&](const http::Request& request) { return site.answer(request); });
  const auto request = [&](const std::string& line) {
    return http_exchange(server, line + " HTTP/1.1\r\n\r\n");
  };
  EXPECT_THAT(request("GET /healthz?x=1"), EndsWith("\r\n\r\nok\n"));
  EXPECT_THAT(request("HEAD /healthz"), EndsWith("\r\n\r\n"));
  EXPECT_THAT(request("GET /readyz"), StartsWith("HTTP/1.1 503"));
  EXPECT_THAT(request("GET /other"), StartsWith("HTTP/1.1 503"));
  site.open(gate, [](const http::Request&) { return http::Response{404, "none"}; });
  EXPECT_THAT(request("GET /readyz"), StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(request("POST /readyz"), StartsWith("HTTP/1.1 405"));
  EXPECT_THAT(request("GET /other"), StartsWith("HTTP/1.1 404"));
  EXPECT_THAT(request("GET /" + std::string(20000, 'a')), StartsWith("HTTP/1.1 431"));
  EXPECT_THAT(request("\x01\x02"), StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(http_exchange(server, "GET / HTTP/1.1\r\nContent-Length: 99999\r\n\r\n"),
              StartsWith("HTTP/1.1 413"));
}

TEST(Http, DropsAClientThatStalls) {
  const http::Server server({.limits = {.exchange_time = std::chrono::milliseconds(50)}}, {});
  EXPECT_EQ(http_exchange(server, "GET /"), "");
}

TEST(Http, SaysWhyItCannotListen) {
  const http::Server first({}, {});
  EXPECT_THAT([&] { http::Server({.port = first.port()}, {}).port(); },
              ThrowsMessage<Error>(HasSubstr("--http-port")));
}

std::string printed_as(cli::OutputFormat format) {
  using enum cli::Heading::Kind;
  std::ostringstream out;
  const auto printer = make_printer(format, {{"n", kNumber}, {"t", kText}, {"b", kBinary}}, out);
  printer->row(std::vector<cli::Cell>{"1", "é\t\\", "\xff"});
  printer->row(std::vector<cli::Cell>{"NaN", std::nullopt, ""});
  printer->finish();
  return out.str();
}

TEST(Cli, PrintsEachFormat) {
  EXPECT_EQ(printed_as(cli::OutputFormat::kTable), R"(+-----+------+------+
| n   | t    | b    |
+-----+------+------+
|   1 | é\t\ | 0xff |
| NaN | NULL | 0x   |
+-----+------+------+
)");
  EXPECT_EQ(printed_as(cli::OutputFormat::kTsv), "n\tt\tb\n1\té\\t\\\\\t0xff\nNaN\tNULL\t0x\n");
  EXPECT_EQ(printed_as(cli::OutputFormat::kJson), R"([{"n": 1, "t": "é\t\\", "b": "0xff"},
 {"n": "NaN", "t": null, "b": "0x"}]
)");
}

TEST(Cli, KeepsPasswordsOutOfTheHistory) {
  EXPECT_TRUE(cli::may_hold_password(R"(CREATE JOB j ... ("PASSWORD" = "x"))"));
  EXPECT_TRUE(cli::may_hold_password(R"(CREATE JOB j ... ("url" = "postgres://a:x@h/d"))"));
  EXPECT_FALSE(cli::may_hold_password("SELECT * FROM jobs()"));
}

}  // namespace
}  // namespace millrace
