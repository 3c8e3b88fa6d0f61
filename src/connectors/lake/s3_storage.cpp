#include <fcntl.h>
#include <openssl/sha.h>

#include <array>
#include <filesystem>

#include "connectors/lake/http.h"
#include "connectors/lake/paths.h"
#include "connectors/lake/storage.h"
#include "core/error.h"
#include "core/text.h"
#include "platform/files.h"

namespace millrace::lake {
namespace {

constexpr std::string_view kS3Scheme = "s3://";

std::string sha256_hex(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return to_hex({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

// It has no name, so nothing is left of it after a kill.
Descriptor temporary_file() {
  const std::filesystem::path folder = std::filesystem::temp_directory_path();
  Descriptor file(::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file) throw_file_error("create a file in", folder);
  return file;
}

std::string without_entities(std::string_view text) {
  constexpr auto kEntities = std::to_array<std::pair<std::string_view, char>>({{"&amp;", '&'},
                                                                               {"&lt;", '<'},
                                                                               {"&gt;", '>'},
                                                                               {"&quot;", '"'},
                                                                               {"&#34;", '"'},
                                                                               {"&apos;", '\''},
                                                                               {"&#39;", '\''}});
  std::string plain;
  while (!text.empty()) {
    const auto* entity = std::ranges::find_if(
        kEntities, [&](const auto& each) { return text.starts_with(each.first); });
    plain += entity == kEntities.end() ? text.front() : entity->second;
    text.remove_prefix(entity == kEntities.end() ? 1 : entity->first.size());
  }
  return plain;
}

// The contents of each element of this name. S3's answers are flat, and have no attributes there.
std::vector<std::string_view> elements_in(std::string_view xml, std::string_view name) {
  const std::string opening = fmt::format("<{}>", name);
  const std::string closing = fmt::format("</{}>", name);
  std::vector<std::string_view> found;
  for (std::size_t at = xml.find(opening); at != std::string_view::npos;
       at = xml.find(opening, at)) {
    at += opening.size();
    found.push_back(xml.substr(at, xml.find(closing, at) - at));
  }
  return found;
}

std::string text_in(std::string_view xml, std::string_view name) {
  const std::vector<std::string_view> found = elements_in(xml, name);
  return found.empty() ? "" : without_entities(found.front());
}

class S3Storage final : public Storage {
 public:
  S3Storage(std::string top, const Properties& properties)
      : Storage(std::move(top)), login_(AwsLogin::of(properties)) {
    const std::string bucket =
        root().substr(kS3Scheme.size(), root().find('/', kS3Scheme.size()) - kS3Scheme.size());
    if (bucket.empty() || percent_encoded(bucket) != bucket || bucket.starts_with('.')) {
      throw Error(Reason::kInvalid,
                  R"("warehouse" must look like s3://bucket/folder, with no login.)");
    }
    key_start_ = kS3Scheme.size() + bucket.size() + 1;
    const std::string given =
        setting(properties, "s3.endpoint", {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
    bucket_url_ = given.empty() ? fmt::format("https://s3.{}.amazonaws.com", login_.region)
                                : checked_url(given, "s3.endpoint");
    const std::string style = to_lower(setting(properties, "use_path_style"));
    if (!style.empty() && style != "true" && style != "false") {
      throw Error(Reason::kInvalid, "use_path_style is '{}'. Use true or false.", style);
    }
    if (style.empty() ? !given.empty() : style == "true") {
      bucket_url_ += '/' + bucket;
    } else {
      bucket_url_.insert(bucket_url_.find("://") + 3, bucket + '.');
    }
  }

  std::optional<std::string> read(const std::string& path, const Patience& patience) override {
    HttpResponse response = ask({.url = url_of(path)}, patience);
    if (is_missing(response)) return std::nullopt;
    require_ok(response, "read", path);
    return std::move(response.body);
  }

  Descriptor open(const std::string& path, const Patience& patience) override {
    Descriptor copy = temporary_file();
    const HttpResponse response = ask({.url = url_of(path), .into = &copy}, patience);
    if (is_missing(response)) return Descriptor();
    require_ok(response, "read", path);
    return copy;
  }

  Listing list(const std::string& folder, const Patience& patience) override {
    const std::string prefix = key_of(folder + '/');
    Listing found;
    for (std::string token;;) {
      const HttpResponse page =
          ask({.url = fmt::format(
                   "{}/?{}delimiter=%2F&list-type=2&prefix={}", bucket_url_,
                   token.empty() ? "" : "continuation-token=" + percent_encoded(token) + '&',
                   percent_encoded(prefix))},
              patience);
      require_ok(page, "list", folder);
      for (const std::string_view entry : elements_in(page.body, "Contents"))
        add_name(text_in(entry, "Key"), prefix, found.files);
      for (const std::string_view entry : elements_in(page.body, "CommonPrefixes"))
        add_name(text_in(entry, "Prefix"), prefix, found.folders);
      const std::string truncated = text_in(page.body, "IsTruncated");
      if (truncated == "false") return found;
      const std::string next = text_in(page.body, "NextContinuationToken");
      if (truncated != "true" || next.empty() || next == token)
        throw_refusal(page, "list " + folder, "no whole listing");
      token = next;
    }
  }

  std::int64_t write(const std::string& path, const std::function<void(const Descriptor&)>& fill,
                     const Patience& patience) override {
    const Descriptor file = temporary_file();
    fill(file);
    const std::string bytes = read_all(file, path);
    put(path, bytes, patience);
    return std::ssize(bytes);
  }

  void put(const std::string& path, std::string_view bytes, const Patience& patience) override {
    require_ok(ask({.method = "PUT", .url = url_of(path), .body = bytes}, patience), "write", path);
  }

  bool put_new(const std::string& path, std::string_view bytes, const Patience& patience) override {
    const HttpResponse response =
        ask({.method = "PUT", .url = url_of(path), .headers = {"If-None-Match: *"}, .body = bytes},
            patience);
    if (response.status == 409 || response.status == 412) return false;
    require_ok(response, "write", path);
    return true;
  }

  void remove(const std::string& path, const Patience& patience) override {
    const HttpResponse response = ask({.method = "DELETE", .url = url_of(path)}, patience);
    if (!is_missing(response)) require_ok(response, "remove", path);
  }

 private:
  std::string key_of(const std::string& path) const {
    if (!is_within(path, root()) || path.size() < key_start_) throw_outside(path);
    return path.substr(key_start_);
  }

  std::string url_of(const std::string& path) const {
    return bucket_url_ + '/' + percent_encoded(key_of(path), "/");
  }

  // The signed hash also lets the server refuse a body that was harmed on the way.
  HttpResponse ask(HttpRequest request, const Patience& patience) const {
    request.login = &login_;
    request.headers.push_back("x-amz-content-sha256: " + sha256_hex(request.body));
    if (request.method == "PUT")
      request.headers.emplace_back("Content-Type: application/octet-stream");
    return send(request, patience);
  }

  static void add_name(std::string key, const std::string& prefix,
                       std::vector<std::string>& names) {
    if (key.ends_with('/')) key.pop_back();
    if (key.size() > prefix.size()) names.push_back(key.substr(prefix.size()));
  }

  static bool is_missing(const HttpResponse& response) {
    return response.status == 404 && text_in(response.body, "Code") != "NoSuchBucket";
  }

  static void require_ok(const HttpResponse& response, std::string_view verb,
                         std::string_view path) {
    if (!response.ok())
      throw_refusal(response, fmt::format("{} {}", verb, path), text_in(response.body, "Code"));
  }

  AwsLogin login_;
  std::string bucket_url_;
  std::size_t key_start_ = 0;
};

}  // namespace

std::shared_ptr<Storage> open_s3_storage(std::string root, const Properties& properties) {
  return std::make_shared<S3Storage>(std::move(root), properties);
}

}  // namespace millrace::lake
