#include "service/mysql/handshake.h"

#include <algorithm>
#include <random>

#include "service/mysql/payload.h"

namespace millrace::mysql {
namespace {

constexpr std::uint8_t kProtocolVersion = 10;
constexpr std::size_t kChallengeBytes = 20;
constexpr std::size_t kChallengeFirstPart = 8;
constexpr std::string_view kNativePlugin = "mysql_native_password";
constexpr std::string_view kCachingPlugin = "caching_sha2_password";

constexpr std::uint32_t kServerCapabilities =
    capability::kLongPassword | capability::kFoundRows | capability::kLongFlag |
    capability::kConnectWithDatabase | capability::kProtocol41 | capability::kTransactions |
    capability::kSecureConnection | capability::kMultiStatements | capability::kMultiResults |
    capability::kPluginAuth | capability::kLongAuthData;

std::string random_challenge() {
  std::random_device source;
  std::uniform_int_distribution<int> printable('!', '~');
  std::string challenge(kChallengeBytes, ' ');
  std::ranges::generate(challenge, [&] { return static_cast<char>(printable(source)); });
  return challenge;
}

std::string greeting(std::uint32_t connection_id, std::string_view server_version,
                     std::string_view challenge) {
  std::string out;
  put_integer(out, kProtocolVersion, 1);
  put_terminated_string(out, server_version);
  put_integer(out, connection_id, 4);
  put_terminated_string(out, challenge.substr(0, kChallengeFirstPart));
  put_integer(out, kServerCapabilities, 2);
  put_integer(out, kUtf8Collation, 1);
  put_integer(out, status::kAutocommit, 2);
  put_integer(out, kServerCapabilities >> 16U, 2);
  put_integer(out, challenge.size() + 1, 1);
  out.append(10, '\0');  // reserved
  put_terminated_string(out, challenge.substr(kChallengeFirstPart));
  put_terminated_string(out, kNativePlugin);
  return out;
}

std::string plugin_switch(std::string_view plugin, std::string_view challenge) {
  std::string out = "\xfe";
  put_terminated_string(out, plugin);
  put_terminated_string(out, challenge);
  return out;
}

// Both plug-ins answer an empty password with no bytes, or with a single zero.
void check_credentials(const Login& login) {
  if (login.user == "root" && (login.proof.empty() || login.proof == std::string(1, '\0'))) return;
  throw ProtocolError(kAccessDenied, "access denied. Log in as root, with no password.");
}

}  // namespace

Login parse_login(std::string_view payload) {
  PayloadReader in(payload);
  Login login{.capabilities = static_cast<std::uint32_t>(in.integer(4))};
  const auto has = [&](std::uint32_t flag) { return (login.capabilities & flag) != 0; };
  if (!has(capability::kProtocol41) || !has(capability::kSecureConnection)) {
    throw ProtocolError(kBadHandshake, "the client must speak MySQL protocol 4.1 or later.");
  }
  if (has(capability::kTls)) {
    throw ProtocolError(kBadHandshake, "this port has no TLS. Connect with --ssl-mode=DISABLED.");
  }
  in.bytes(4 + 1 + 23);  // its packet limit, its collation, and reserved bytes
  login.user = in.terminated_string();
  login.proof = has(capability::kLongAuthData) ? in.packed_string() : in.bytes(in.integer(1));
  if (has(capability::kConnectWithDatabase)) login.database = in.terminated_string();
  if (has(capability::kPluginAuth)) login.plugin = in.terminated_string();
  return login;
}

Login authenticate(Channel& channel, std::uint32_t connection_id, std::string_view server_version,
                   Instant deadline) {
  const std::string challenge = random_challenge();
  const auto ask = [&](const std::string& packet) {
    channel.write(packet);
    channel.flush();
    return channel.read_handshake_packet(deadline);
  };
  Login login = parse_login(ask(greeting(connection_id, server_version, challenge)));
  // A client that prefers another plug-in has not answered the challenge yet. MySQL 9 clients may
  // lack the native one altogether.
  if (!login.plugin.empty() && login.plugin != kNativePlugin) {
    if (login.plugin != kCachingPlugin) login.plugin = kNativePlugin;
    login.proof = ask(plugin_switch(login.plugin, challenge));
  }
  check_credentials(login);
  return login;
}

}  // namespace millrace::mysql
