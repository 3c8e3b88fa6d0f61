#include "connectors/lake/http.h"

#include <curl/curl.h>

#include <algorithm>
#include <cctype>
#include <exception>
#include <memory>

#include "connectors/lake/impatience.h"
#include "core/error.h"
#include "core/text.h"
#include "platform/files.h"

namespace millrace::lake {
namespace {

constexpr int kHttpAttempts = 6;
constexpr Duration kFirstHttpPause = std::chrono::milliseconds(100);
constexpr long kConnectSeconds = 10;
constexpr long kSilenceSeconds = 15;
constexpr std::size_t kResponseBytesMax = std::size_t{256} << 20U;

// One for each thread, so that connections are used again.
CURL* fresh_handle() {
  [[maybe_unused]] static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  thread_local const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(),
                                                                                curl_easy_cleanup);
  if (!handle) throw std::bad_alloc();
  curl_easy_reset(handle.get());
  return handle.get();
}

class Transfer {
 public:
  Transfer(const HttpRequest& request, const Patience& patience)
      : request_(request), patience_(patience) {
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, kSilenceSeconds);
    set(CURLOPT_NOPROGRESS, 0L);
    set(CURLOPT_XFERINFOFUNCTION, &Transfer::on_progress);
    set(CURLOPT_XFERINFODATA, this);
    set(CURLOPT_WRITEFUNCTION, &Transfer::on_bytes);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    if (request.method == "PUT" || request.method == "POST") {
      set(CURLOPT_POSTFIELDS, request.body.empty() ? "" : request.body.data());
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    }
    for (const std::string& header : request.headers) add_header(header);
    if (request.login != nullptr && !request.login->access_key.empty()) sign(*request.login);
    set(CURLOPT_HTTPHEADER, headers_.get());
  }

  CURLcode run(HttpResponse& response) {
    if (request_.into != nullptr && (::ftruncate(request_.into->get(), 0) != 0 ||
                                     ::lseek(request_.into->get(), 0, SEEK_SET) != 0)) {
      throw_file_error("empty", "a temporary file");
    }
    const CURLcode code = curl_easy_perform(handle_);
    if (failure_) std::rethrow_exception(failure_);
    response = {status(), std::move(body_)};
    return code;
  }

 private:
  template <typename Setting>
  void set(CURLoption option, Setting value) {
    curl_easy_setopt(handle_, option, value);
  }

  void add_header(const std::string& header) {
    if (header.find_first_of("\r\n") != std::string::npos)
      throw Error(Reason::kInvalid, "a token holds a line break.");
    headers_.reset(curl_slist_append(headers_.release(), header.c_str()));
  }

  void sign(const AwsLogin& login) {
    set(CURLOPT_AWS_SIGV4, fmt::format("aws:amz:{}:{}", login.region, request_.service).c_str());
    set(CURLOPT_USERNAME, login.access_key.c_str());
    set(CURLOPT_PASSWORD, login.secret_key.c_str());
    if (!login.session_token.empty()) add_header("x-amz-security-token: " + login.session_token);
  }

  long status() const {
    long code = 0;
    curl_easy_getinfo(handle_, CURLINFO_RESPONSE_CODE, &code);
    return code;
  }

  void take(std::string_view bytes) {
    if (request_.into != nullptr && status() == 200)
      return write_all(*request_.into, bytes, "the temporary folder");
    if (body_.size() > kResponseBytesMax)
      throw Error(Reason::kLimit, "the answer from {} is too large.", request_.url);
    body_ += bytes;
  }

  static std::size_t on_bytes(char* data, std::size_t /*one*/, std::size_t size, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    try {
      transfer.take({data, size});
      return size;
    } catch (...) {
      transfer.failure_ = std::current_exception();
      return 0;
    }
  }

  static int on_progress(void* self, curl_off_t /*unused*/, curl_off_t /*unused*/,
                         curl_off_t /*unused*/, curl_off_t /*unused*/) {
    return has_run_out(static_cast<Transfer*>(self)->patience_) ? 1 : 0;
  }

  const HttpRequest& request_;
  const Patience& patience_;
  CURL* handle_ = fresh_handle();
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr,
                                                                       curl_slist_free_all};
  std::string body_;
  std::exception_ptr failure_;
};

bool may_pass(long status) {
  return status == 408 || status == 429 || (status >= 500 && status != 501);
}

}  // namespace

HttpResponse send(const HttpRequest& request, const Patience& patience) {
  Duration pause = kFirstHttpPause;
  for (int attempt = 1;; ++attempt, pause *= 2) {
    require_patience(patience, request.url);
    HttpResponse response;
    const CURLcode code = Transfer(request, patience).run(response);
    if (code == CURLE_OK && (!may_pass(response.status) || attempt == kHttpAttempts))
      return response;
    require_patience(patience, request.url);
    const bool is_hopeless = code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_COULDNT_CONNECT ||
                             code == CURLE_PEER_FAILED_VERIFICATION ||
                             (code == CURLE_OPERATION_TIMEDOUT && attempt > 1);
    if (is_hopeless || attempt == kHttpAttempts) {
      throw Error(Reason::kDestinationUnreachable,
                  "cannot reach {}: {}. Check the address and the network.", request.url,
                  curl_easy_strerror(code));
    }
    pause_within(patience, pause);
  }
}

void throw_refusal(const HttpResponse& response, std::string_view what, std::string_view detail) {
  constexpr std::size_t kDetailBytesMax = 300;
  const bool is_denied = response.status == 401 || response.status == 403;
  throw Error(is_denied ? Reason::kDestinationDenied : Reason::kDestinationError,
              "cannot {}: the server answered {} ({}).{}", what, response.status,
              on_one_line(to_valid_utf8(detail.substr(0, kDetailBytesMax))),
              is_denied ? " Check the catalog's credentials, and their rights." : "");
}

std::string percent_encoded(std::string_view text, std::string_view kept) {
  std::string encoded;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool stays = (byte < 0x80 && std::isalnum(byte) != 0) ||
                       std::string_view("-._~").find(c) != std::string_view::npos ||
                       kept.find(c) != std::string_view::npos;
    encoded += stays ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

std::string checked_url(std::string url, std::string_view property) {
  // Not shown, since a login in it would be a secret.
  if ((!url.starts_with("http://") && !url.starts_with("https://")) ||
      url.find_first_of("@?# ") != std::string::npos) {
    throw Error(Reason::kInvalid,
                "\"{}\" must look like https://host:port, with no login or parameters.", property);
  }
  while (url.ends_with('/')) url.pop_back();
  return url;
}

}  // namespace millrace::lake
