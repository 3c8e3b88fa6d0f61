#include "service/net/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <array>
#include <new>

#include "core/error.h"
#include "platform/clock.h"
#include "platform/log.h"

namespace millrace::net {
namespace {

constexpr std::size_t kRecordBytes = std::size_t{16} << 10U;
// For the few bytes that TLS itself sends while we wait for the client.
constexpr Duration kOwnWriteTime = std::chrono::seconds(10);

// The first error is the cause, and the later ones its echoes.
std::string take_tls_error() {
  const unsigned long code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return std::generic_category().message(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return reason != nullptr ? reason : "the connection was closed";
}

}  // namespace

TlsIdentity::TlsIdentity(std::filesystem::path certificate, std::filesystem::path key)
    : certificate_(std::move(certificate)),
      key_(std::move(key)),
      loaded_times_(file_times()),
      context_(load()) {}

TlsIdentity::Times TlsIdentity::file_times() const {
  std::error_code ignored;
  return {last_write_time(certificate_, ignored), last_write_time(key_, ignored)};
}

std::shared_ptr<SSL_CTX> TlsIdentity::load() const {
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  if (!context) throw std::bad_alloc();
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  // Or OpenSSL would ask on the terminal for the pass phrase of an encrypted key.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return 0; });
  ERR_clear_error();
  if (SSL_CTX_use_certificate_chain_file(context.get(), certificate_.c_str()) != 1) {
    throw Error(Reason::kInvalid, "cannot use --tls-cert {}: {}. Give a certificate in PEM form.",
                certificate_.string(), take_tls_error());
  }
  if (SSL_CTX_use_PrivateKey_file(context.get(), key_.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1) {
    throw Error(Reason::kInvalid,
                "cannot use --tls-key {}: {}. Give the certificate's own key, in PEM form and not "
                "encrypted.",
                key_.string(), take_tls_error());
  }
  if (X509_cmp_current_time(X509_get0_notAfter(SSL_CTX_get0_certificate(context.get()))) < 0) {
    log::warning("the certificate {} has expired, so clients that check it will refuse it",
                 certificate_.string());
  }
  return context;
}

std::shared_ptr<SSL_CTX> TlsIdentity::context() {
  const std::lock_guard lock(mutex_);
  const Times times = file_times();
  if (std::exchange(loaded_times_, times) == times) return context_;
  try {
    context_ = load();
    log::info("the certificate {} was loaded again", certificate_.string());
  } catch (const Error& error) {
    log::warning("the earlier certificate stays in use: {}", error.what());
  }
  return context_;
}

void TlsTransport::Freer::operator()(SSL* session) const { SSL_free(session); }

template <typename Call>
int TlsTransport::complete(Call call, Instant deadline) {
  while (true) {
    ERR_clear_error();
    const int result = call();
    const bool failed = result <= 0 && SSL_get_error(session_.get(), result) != SSL_ERROR_WANT_READ;
    send_pending(system_clock().now() + kOwnWriteTime);
    if (failed) throw Disconnected("TLS: " + take_tls_error());
    if (result > 0) return result;
    std::string input;
    if (!plain_.read(input, kRecordBytes, deadline)) return 0;
    take_in(input);
  }
}

TlsTransport::TlsTransport(Transport& plain, TlsIdentity& identity, Instant deadline,
                           std::string_view received)
    : plain_(plain), session_(SSL_new(identity.context().get())) {
  if (!session_) throw std::bad_alloc();
  SSL_set_bio(session_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  take_in(received);
  if (complete([this] { return SSL_accept(session_.get()); }, deadline) == 0) {
    throw Disconnected("the TLS handshake took too long");
  }
}

void TlsTransport::take_in(std::string_view bytes) {
  const int size = static_cast<int>(bytes.size());
  if (size > 0 && BIO_write(SSL_get_rbio(session_.get()), bytes.data(), size) != size) {
    throw std::bad_alloc();
  }
}

void TlsTransport::send_pending(Instant deadline) {
  BIO* pending = SSL_get_wbio(session_.get());
  std::string bytes(BIO_ctrl_pending(pending), '\0');
  if (bytes.empty()) return;
  BIO_read(pending, bytes.data(), static_cast<int>(bytes.size()));
  plain_.write(bytes, deadline);
}

bool TlsTransport::read(std::string& into, std::size_t most, Instant deadline) {
  std::array<char, kRecordBytes> block{};
  const int wanted = static_cast<int>(std::min(most, block.size()));
  const int size =
      complete([&] { return SSL_read(session_.get(), block.data(), wanted); }, deadline);
  into.append(block.data(), size);
  return size > 0;
}

void TlsTransport::write(std::string_view bytes, Instant deadline) {
  std::size_t written = 0;
  if (SSL_write_ex(session_.get(), bytes.data(), bytes.size(), &written) != 1) {
    throw Disconnected("TLS: " + take_tls_error());
  }
  send_pending(deadline);
}

void TlsTransport::end_output(Instant deadline) {
  SSL_shutdown(session_.get());
  send_pending(deadline);
}

}  // namespace millrace::net
