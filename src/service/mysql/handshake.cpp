#include "service/mysql/handshake.h"

#include "service/access/passwords.h"
#include "service/mysql/payload.h"
#include "sql/table_listing.h"

namespace millrace::mysql {
namespace {

constexpr std::uint8_t kProtocolVersion = 10;
constexpr std::size_t kChallengeBytes = 20;
constexpr std::size_t kChallengeFirstPart = 8;
// The only one: mysql_native_password would need an unsalted hash to be stored.
constexpr std::string_view kPlugin = "caching_sha2_password";
constexpr std::string_view kOldPlugin = "mysql_native_password";
constexpr std::string_view kMoreData = "\x01";
constexpr std::string_view kAsksForKey = "\x02";
constexpr std::string_view kProofAccepted = "\x01\x03";
constexpr std::string_view kSendPassword = "\x01\x04";

constexpr std::uint32_t kServerCapabilities =
    capability::kLongPassword | capability::kFoundRows | capability::kLongFlag |
    capability::kConnectWithDatabase | capability::kProtocol41 | capability::kTransactions |
    capability::kSecureConnection | capability::kMultiStatements | capability::kMultiResults |
    capability::kPluginAuth | capability::kLongAuthData;

std::string greeting(std::uint32_t connection_id, std::string_view server_version,
                     std::string_view challenge, bool offers_tls) {
  std::string out;
  put_integer(out, kProtocolVersion, 1);
  put_terminated_string(out, server_version);
  put_integer(out, connection_id, 4);
  put_terminated_string(out, challenge.substr(0, kChallengeFirstPart));
  put_integer(out, kServerCapabilities | (offers_tls ? capability::kTls : 0), 2);
  put_integer(out, sql::kTextCollationId, 1);
  put_integer(out, status::kAutocommit, 2);
  put_integer(out, kServerCapabilities >> 16U, 2);
  put_integer(out, challenge.size() + 1, 1);
  out.append(10, '\0');  // reserved
  put_terminated_string(out, challenge.substr(kChallengeFirstPart));
  put_terminated_string(out, kPlugin);
  return out;
}

bool asks_for_tls(std::string_view payload) {
  return (PayloadReader(payload).integer(4) & capability::kTls) != 0;
}

// Clients end a password with a zero byte, and some send that alone for an empty one.
std::string_view up_to_zero(std::string_view text) { return text.substr(0, text.find('\0')); }
bool says_no_password(std::string_view proof) { return proof.size() <= 1; }

class Handshake {
 public:
  Handshake(Channel& channel, Instant deadline) : channel_(channel), deadline_(deadline) {}

  Login greet(std::uint32_t connection_id, std::string_view server_version, net::TlsIdentity* tls) {
    const std::string reply =
        ask(greeting(connection_id, server_version, challenge_, tls != nullptr));
    if (!asks_for_tls(reply)) return parse_login(reply);
    if (tls == nullptr) {
      throw ProtocolError(kBadHandshake, "this port has no TLS. Start it with --tls-cert.");
    }
    channel_.start_tls(*tls, deadline_);
    return parse_login(channel_.read_handshake_packet(deadline_));
  }

  bool check(const Login& login, access::Gate::Attempt& attempt) {
    if (login.plugin.empty()) return says_no_password(login.proof) && attempt.accepts_password("");
    // An older client can do without the plug-in as long as there is no password to prove.
    if (login.plugin == kOldPlugin && attempt.accepts_password("")) {
      return says_no_password(switch_to(kOldPlugin));
    }
    const std::string proof = login.plugin == kPlugin ? login.proof : switch_to(kPlugin);
    if (says_no_password(proof)) return attempt.accepts_password("");
    if (!attempt.accepts_proof(proof, challenge_)) return attempt.accepts_password(ask_password());
    channel_.write(kProofAccepted);
    return true;
  }

 private:
  std::string ask(std::string_view packet) {
    channel_.write(packet);
    channel_.flush();
    return channel_.read_handshake_packet(deadline_);
  }

  std::string switch_to(std::string_view plugin) {
    std::string packet = "\xfe";
    put_terminated_string(packet, plugin);
    put_terminated_string(packet, challenge_);
    return ask(packet);
  }

  std::string ask_password() {
    std::string reply = ask(kSendPassword);
    const bool asks_for_key = reply == kAsksForKey;
    if (asks_for_key) reply = ask(std::string(kMoreData) + access::public_key_pem());
    if (asks_for_key || !channel_.is_encrypted()) {
      // MariaDB's client sends it as it is if it wished for TLS. Refusing would not unsend it.
      reply = access::decrypt_password(reply, challenge_).value_or(reply);
    }
    return std::string(up_to_zero(reply));
  }

  Channel& channel_;
  Instant deadline_;
  std::string challenge_ = access::random_challenge(kChallengeBytes);
};

}  // namespace

Login parse_login(std::string_view payload) {
  PayloadReader in(payload);
  Login login{.capabilities = static_cast<std::uint32_t>(in.integer(4))};
  const auto has = [&](std::uint32_t flag) { return (login.capabilities & flag) != 0; };
  if (!has(capability::kProtocol41) || !has(capability::kSecureConnection)) {
    throw ProtocolError(kBadHandshake, "the client must speak MySQL protocol 4.1 or later.");
  }
  in.bytes(4 + 1 + 23);  // its packet limit, its collation, and reserved bytes
  login.user = in.terminated_string();
  login.proof = has(capability::kLongAuthData) ? in.packed_string() : in.bytes(in.integer(1));
  if (has(capability::kConnectWithDatabase)) login.database = in.terminated_string();
  if (has(capability::kPluginAuth)) login.plugin = in.terminated_string();
  return login;
}

Login authenticate(Channel& channel, const Admission& admission, const Visitor& visitor,
                   std::string_view server_version, Instant deadline) {
  Handshake handshake(channel, deadline);
  Login login = handshake.greet(visitor.connection_id, server_version, admission.tls);
  if (admission.tls_required && !channel.is_encrypted()) {
    throw ProtocolError(kTlsRequired, "this port takes only TLS. Turn it on in the client.");
  }
  access::Gate::Attempt attempt(*admission.gate, login.user, visitor.address, visitor.gone);
  if (attempt.was_cut_short()) throw net::Disconnected("the connection was closed");
  if (handshake.check(login, attempt)) return login;
  throw ProtocolError(kAccessDenied, "access denied. Check the user and the password.");
}

}  // namespace millrace::mysql
