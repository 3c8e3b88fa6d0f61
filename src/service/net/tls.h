#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "service/net/transport.h"

struct ssl_ctx_st;
struct ssl_st;

namespace millrace::net {

// The service's certificate and key. Threads may share it.
//
// New connections take up files that have been replaced, so a renewal needs no restart.
class TlsIdentity {
 public:
  // Throws kInvalid, with the file and what is wrong with it.
  TlsIdentity(std::filesystem::path certificate, std::filesystem::path key);

  std::shared_ptr<ssl_ctx_st> context();

 private:
  using Times = std::pair<std::filesystem::file_time_type, std::filesystem::file_time_type>;

  Times file_times() const;
  std::shared_ptr<ssl_ctx_st> load() const;

  std::filesystem::path certificate_;
  std::filesystem::path key_;
  std::mutex mutex_;
  Times loaded_times_;
  std::shared_ptr<ssl_ctx_st> context_;
};

// The server's side of TLS, over another transport. It works on its caller's thread.
class TlsTransport final : public Transport {
 public:
  // Shakes hands, or throws Disconnected. `received` is what has been read of that already.
  TlsTransport(Transport& plain, TlsIdentity& identity, Instant deadline,
               std::string_view received = {});

  bool read(std::string& into, std::size_t most, Instant deadline) override;
  void write(std::string_view bytes, Instant deadline) override;
  // Tells the client that nothing was cut off.
  void end_output(Instant deadline);

 private:
  struct Freer {
    void operator()(ssl_st* session) const;
  };

  // Repeats an OpenSSL call while it needs input. Gives its result, or 0 if the time ran out.
  template <typename Call>
  int complete(Call call, Instant deadline);
  void take_in(std::string_view bytes);
  void send_pending(Instant deadline);

  Transport& plain_;
  std::unique_ptr<ssl_st, Freer> session_;
};

}  // namespace millrace::net
