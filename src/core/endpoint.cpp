#include "core/endpoint.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "core/text.h"

namespace millrace {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr int kPortMax = 65535;

// Ours first, then the spellings of libpq, pgJDBC and MySQL's Connector/J.
constexpr auto kSslModes = std::to_array<std::pair<std::string_view, SslMode>>({
    {"disable", SslMode::kDisable},
    {"prefer", SslMode::kPrefer},
    {"require", SslMode::kRequire},
    {"verify-ca", SslMode::kVerifyCa},
    {"verify-full", SslMode::kVerifyFull},
    {"allow", SslMode::kPrefer},
    {"disabled", SslMode::kDisable},
    {"preferred", SslMode::kPrefer},
    {"required", SslMode::kRequire},
    {"verify_ca", SslMode::kVerifyCa},
    {"verify_identity", SslMode::kVerifyFull},
});

// A URL's parameter with one of these in its name may ask for a protection.
constexpr auto kTlsWords = std::to_array<std::string_view>(
    {"ssl", "tls", "certificate", "keystore", "truststore", "cipher", "channel_binding",
     "channelbinding", "gssencmode", "require_auth", "requireauth", "requirepeer"});

// These ask for none, with this value or, if it is empty, with any.
constexpr auto kLaxTlsParameters = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"channel_binding", "disable"},
    {"channel_binding", "prefer"},
    {"channelbinding", "disable"},
    {"channelbinding", "prefer"},
    {"gssencmode", "disable"},
    {"gssencmode", "prefer"},
    {"sslfactory", "org.postgresql.ssl.NonValidatingFactory"},
    {"trustservercertificate", "true"},
    {"disablesslhostnameverification", "true"},
    {"gsslib", ""},
    {"sslcompression", ""},
    {"sslnegotiation", ""},
    {"sslpassword", ""},
    {"sslresponsetimeout", ""},
    {"sslsni", ""},
});

struct TextSetting {
  std::string_view property;
  std::string_view url_parameter;
  std::string Endpoint::*member;
};
constexpr auto kTextSettings = std::to_array<TextSetting>({
    {"user", "user", &Endpoint::user},
    {"password", "password", &Endpoint::password},
    {"password_file", "password_file", &Endpoint::password_file},
    {"database", "dbname", &Endpoint::database},
    {"ssl_rootcert", "sslrootcert", &Endpoint::ssl_rootcert},
    {"ssl_cert", "sslcert", &Endpoint::ssl_cert},
    {"ssl_key", "sslkey", &Endpoint::ssl_key},
});

struct UrlParts {
  std::string_view scheme, login, address, path, query;
};

std::optional<UrlParts> split_url(std::string_view url) {
  const std::size_t slashes = url.find("://");
  if (slashes == kNowhere) return std::nullopt;
  UrlParts parts{.scheme = url.substr(0, slashes)};
  url.remove_prefix(slashes + 3);
  // People leave @, / and ? unescaped in passwords. Parameters start at the first ?name=, or
  // have no values and include ssl.
  const std::size_t query = url.rfind('?', url.find('=', url.find('?')));
  const std::string_view tail = query == kNowhere ? "" : url.substr(query + 1);
  const bool has_query = tail.find('=') != kNowhere ||
                         (tail.find('@') == kNowhere && url_parameters(tail).contains("ssl"));
  if (has_query) {
    parts.query = tail;
    url = url.substr(0, query);
  }
  if (const std::size_t at = url.rfind('@'); at != kNowhere) {
    parts.login = url.substr(0, at);
    url.remove_prefix(at + 1);
  }
  url = url.substr(0, url.find('?'));
  const std::size_t slash = url.find('/');
  parts.address = url.substr(0, slash);
  if (slash != kNowhere) parts.path = url.substr(slash + 1);
  return parts;
}

void read_ssl_mode(std::string_view name, Endpoint& endpoint, Findings& findings) {
  if (const std::optional<SslMode> mode = ssl_mode_named(name)) {
    endpoint.ssl_mode = *mode;
    return;
  }
  findings.problem("ssl_mode is '{}'. Use disable, prefer, require, verify-ca or verify-full.",
                   name);
}

void read_address(std::string_view address, Endpoint& endpoint, Findings& findings) {
  const std::size_t bracket = address.starts_with('[') ? address.find(']') : kNowhere;
  const std::size_t colon = address.find(':', bracket == kNowhere ? 0 : bracket);
  endpoint.host = percent_decoded(bracket == kNowhere ? address.substr(0, colon)
                                                      : address.substr(1, bracket - 1));
  if (address.find(',') != kNowhere) {
    findings.problem("the URL names several hosts. Give one that leads to the primary.");
    return;
  }
  if (endpoint.host.empty()) findings.problem("the URL names no host.");
  if (colon == kNowhere) return;
  endpoint.port = parse_number<int>(address.substr(colon + 1)).value_or(0);
  if (endpoint.port < 1 || endpoint.port > kPortMax) {
    findings.problem("the URL's port is not a number from 1 to {}.", kPortMax);
  }
}

// Takes it out of the parameters.
std::optional<bool> take_flag(Properties& parameters, const std::string& name, Findings& findings) {
  const auto given = parameters.extract(name);
  if (!given) return std::nullopt;
  const std::string value = to_lower(given.mapped());
  if (value == "true" || value == "yes" || value == "1") return true;
  if (value == "false" || value == "no" || value == "0") return false;
  findings.problem("the URL's parameter {} is neither true nor false.", name);
  return std::nullopt;
}

// The older ways to ask for TLS, over which a mode wins.
void take_tls_flags(Properties& parameters, Endpoint& endpoint, Findings& findings) {
  const std::optional<bool> use = take_flag(parameters, "usessl", findings);
  const std::optional<bool> ssl = take_flag(parameters, "ssl", findings);
  const std::optional<bool> require = take_flag(parameters, "requiressl", findings);
  const std::optional<bool> verify = take_flag(parameters, "verifyservercertificate", findings);
  if (use == false || ssl == false) endpoint.ssl_mode = SslMode::kDisable;
  if (use == true || ssl == true || require == true) endpoint.ssl_mode = SslMode::kRequire;
  // To MySQL's and MariaDB's clients, naming a certificate asks for it to be checked.
  const bool names_ca = parameters.contains("ssl-ca") || parameters.contains("serversslcert");
  if (verify.value_or(names_ca && endpoint.ssl_mode != SslMode::kDisable))
    endpoint.ssl_mode = SslMode::kVerifyCa;
}

void report_unread_parameter(const std::string& name, const std::string& value,
                             Findings& findings) {
  const auto is_in_name = [&](std::string_view word) { return name.find(word) != kNowhere; };
  if (std::ranges::none_of(kTlsWords, is_in_name)) return;
  const bool is_lax = std::ranges::any_of(kLaxTlsParameters, [&](const auto& lax) {
    return lax.first == name && (lax.second.empty() || equals_ignoring_case(lax.second, value));
  });
  if (is_lax) return findings.warning("the URL's parameter {} has no effect.", name);
  findings.problem(
      "the URL's parameter {} asks for a protection that Millrace cannot give. Take it out, and "
      "set ssl_mode to verify-full to be sure of the server.",
      name);
}

void read_parameters(Properties parameters, Endpoint& endpoint, Findings& findings) {
  take_tls_flags(parameters, endpoint, findings);
  for (const auto& parameter : parameters) {
    const auto& [name, value] = parameter;
    const auto* setting = std::ranges::find_if(kTextSettings, [&](const TextSetting& known) {
      return parameter.first == known.url_parameter || parameter.first == known.property;
    });
    if (setting != kTextSettings.end()) {
      endpoint.*setting->member = value;
    } else if (name == "sslmode" || name == "ssl_mode" || name == "ssl-mode") {
      read_ssl_mode(value, endpoint, findings);
    } else if (name == "ssl-ca" || name == "serversslcert") {
      endpoint.ssl_rootcert = value;
    } else if (name == "ssl-cert") {
      endpoint.ssl_cert = value;
    } else if (name == "ssl-key") {
      endpoint.ssl_key = value;
    } else if ((name == "channel_binding" || name == "channelbinding") && value == "require" &&
               endpoint.is_postgres()) {
      endpoint.requires_channel_binding = true;
    } else {
      report_unread_parameter(name, value, findings);
    }
  }
}

void read_url(std::string_view url, Endpoint& endpoint, Findings& findings) {
  const std::optional<UrlParts> parts = split_url(trim(url));
  if (!parts) {
    findings.problem("the URL is not of the form scheme://host:port/database.");
    return;
  }
  endpoint.scheme = to_lower(parts->scheme);
  if (endpoint.scheme.starts_with("jdbc:")) endpoint.scheme.erase(0, endpoint.scheme.find(':') + 1);
  const std::size_t colon = parts->login.find(':');
  endpoint.user = percent_decoded(parts->login.substr(0, colon));
  if (colon != kNowhere) endpoint.password = percent_decoded(parts->login.substr(colon + 1));
  read_address(parts->address, endpoint, findings);
  endpoint.database = percent_decoded(parts->path);
  read_parameters(url_parameters(parts->query), endpoint, findings);
}

void report_idle_certificates(const Endpoint& endpoint, Findings& findings) {
  if (endpoint.ssl_mode == SslMode::kDisable || endpoint.ssl_mode == SslMode::kVerifyFull) return;
  const bool names_authority = !endpoint.ssl_rootcert.empty();
  if (endpoint.ssl_mode == SslMode::kPrefer && (names_authority || !endpoint.ssl_cert.empty())) {
    findings.warning(
        "a certificate is named, but ssl_mode is prefer, which checks none and accepts plain "
        "text. Set it to verify-full.");
  } else if (names_authority && !endpoint.verifies_server()) {
    findings.warning("ssl_rootcert has no effect with ssl_mode require. Set that to verify-full.");
  }
}

}  // namespace

std::string_view to_string(SslMode mode) { return kSslModes[static_cast<std::size_t>(mode)].first; }

std::optional<SslMode> ssl_mode_named(std::string_view name) {
  for (const auto& [spelling, mode] : kSslModes) {
    if (equals_ignoring_case(spelling, trim(name))) return mode;
  }
  return std::nullopt;
}

Properties url_parameters(std::string_view query) {
  Properties parameters;
  while (!query.empty()) {
    const std::string_view pair = query.substr(0, query.find('&'));
    query.remove_prefix(std::min(query.size(), pair.size() + 1));
    if (const std::size_t equals = pair.find('='); equals != kNowhere) {
      parameters[to_lower(pair.substr(0, equals))] = percent_decoded(pair.substr(equals + 1));
    } else if (equals_ignoring_case(pair, "ssl")) {
      parameters["ssl"] = "true";  // as pgJDBC takes it
    }
  }
  return parameters;
}

Endpoint parse_endpoint(const Properties& properties, Findings& findings) {
  Endpoint endpoint;
  const auto url = properties.find("url");
  const auto jdbc_url = properties.find("jdbc_url");
  if ((url == properties.end()) == (jdbc_url == properties.end())) {
    findings.problem(R"(give the server's address in exactly one of "url" and "jdbc_url".)");
    return endpoint;
  }
  read_url((url != properties.end() ? url : jdbc_url)->second, endpoint, findings);
  for (const TextSetting& setting : kTextSettings) {
    const auto found = properties.find(setting.property);
    if (found != properties.end()) endpoint.*setting.member = found->second;
  }
  if (const auto mode = properties.find("ssl_mode"); mode != properties.end()) {
    read_ssl_mode(mode->second, endpoint, findings);
  }
  report_idle_certificates(endpoint, findings);
  if (endpoint.user.empty()) findings.problem("no user is given. Set \"user\".");
  if (!endpoint.password.empty() && !endpoint.password_file.empty()) {
    findings.problem("give either a password or \"password_file\", not both.");
  }
  return endpoint;
}

void warn_of_weaker_tls(const Properties& before, const Properties& after, Findings& findings) {
  Findings ignored;
  const Endpoint was = parse_endpoint(before, ignored);
  const Endpoint is = parse_endpoint(after, ignored);
  if (is.ssl_mode < was.ssl_mode) {
    findings.warning("ssl_mode was {}, and is now only {}.", to_string(was.ssl_mode),
                     to_string(is.ssl_mode));
  } else if (was.verifies_server() && !is.verifies_server()) {
    findings.warning("ssl_rootcert is gone, so the server's certificate is no longer checked.");
  }
  if (was.requires_channel_binding && !is.requires_channel_binding)
    findings.warning("channel_binding is no longer required.");
}

std::string mask_url(std::string_view url) {
  const std::optional<UrlParts> parts = split_url(url);
  // With an @ among its parameters and no login, there is no telling which part is the password.
  if (!parts || (parts->login.empty() && parts->query.find('@') != kNowhere))
    return std::string(kMaskedSecret);
  std::string masked = std::string(parts->scheme) + "://";
  if (!parts->login.empty()) {
    const std::size_t colon = parts->login.find(':');
    masked += parts->login.substr(0, colon);
    masked += colon == kNowhere ? "@" : fmt::format(":{}@", kMaskedSecret);
  }
  masked += parts->address;
  if (!parts->path.empty()) masked += fmt::format("/{}", parts->path);
  char separator = '?';
  for (const std::string_view pair : split_unquoted(parts->query, '&')) {
    const std::string_view name = pair.substr(0, pair.find('='));
    if (name.size() == pair.size() && !equals_ignoring_case(name, "ssl")) continue;
    const bool secret = to_lower(pair).find("password=") != std::string::npos;
    masked += std::exchange(separator, '&');
    masked += secret ? fmt::format("{}={}", name, kMaskedSecret) : std::string(pair);
  }
  return masked;
}

}  // namespace millrace
