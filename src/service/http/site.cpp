#include "service/http/site.h"

#include <openssl/evp.h>

#include <utility>

#include "core/text.h"

namespace millrace::http {
namespace {

// A page from elsewhere can have its own name resolve to this machine, and then read our answers
// as its own. The browser still sends that name.
bool names_this_machine(std::string_view host) {
  const bool bracketed = host.starts_with('[');
  host.remove_prefix(bracketed ? 1 : 0);
  return net::is_loopback(to_lower(host.substr(0, host.find(bracketed ? ']' : ':'))));
}

// "user:password", or empty.
std::string basic_credentials(std::string_view header) {
  constexpr std::string_view kScheme = "Basic ";
  if (!equals_ignoring_case(header.substr(0, kScheme.size()), kScheme)) return "";
  const std::string_view encoded = trim(header.substr(kScheme.size()));
  std::string decoded(encoded.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(decoded.data()),
                                   reinterpret_cast<const unsigned char*>(encoded.data()),
                                   static_cast<int>(encoded.size()));
  // Padding comes out as zeros.
  return size < 0 ? "" : decoded.substr(0, decoded.find('\0'));
}

bool logs_in(access::Gate& gate, const Request& request) {
  const std::string credentials = basic_credentials(request.authorization);
  const std::size_t colon = credentials.find(':');
  if (colon == std::string::npos) return false;
  access::Gate::Attempt attempt(gate, credentials.substr(0, colon), request.peer_address,
                                request.gone);
  // A client that has ended its side can still read the answer.
  return !attempt.was_cut_short() && attempt.accepts_password(credentials.substr(colon + 1));
}

}  // namespace

void Site::open(access::Gate& gate, Handler pages) {
  gate_ = &gate;
  pages_ = std::move(pages);
  open_ = true;
}

Response Site::answer(const Request& request) const {
  if (request.method != "GET" && request.method != "HEAD") {
    return {405, "only GET and HEAD are allowed.\n"};
  }
  if (request.path == "/healthz") return {200, "ok\n"};
  if (!open_) return {503, "starting\n"};
  if (request.path == "/readyz") return {200, "ok\n"};
  if (auto refusal = refusal_of(request)) return *std::move(refusal);
  return pages_(request);
}

std::optional<Response> Site::refusal_of(const Request& request) const {
  if (gate_->users().root_has_password()) {
    if (logs_in(*gate_, request)) return std::nullopt;
    return {{401, "log in with the name and password of a Millrace user.\n"}};
  }
  if (!request.host || names_this_machine(*request.host)) return std::nullopt;
  return {{403, "while root has no password, the Host must be localhost or a loopback address.\n"}};
}

}  // namespace millrace::http
