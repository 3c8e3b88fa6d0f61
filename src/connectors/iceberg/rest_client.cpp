#include "connectors/iceberg/rest_client.h"

#include "connectors/lake/documents.h"
#include "core/endpoint.h"

namespace millrace::iceberg {
namespace {

using lake::percent_encoded;
using lake::setting;

constexpr std::string_view kCredentialProperty = "iceberg.rest.oauth2.credential";
constexpr std::string_view kTokenUrlProperty = "iceberg.rest.oauth2.server-uri";

// A server may repeat in its refusal what it was sent.
std::string masked(std::string text, const std::string& secret) {
  if (secret.empty()) return text;
  for (std::size_t at = 0; (at = text.find(secret, at)) != std::string::npos;
       at += kMaskedSecret.size())
    text.replace(at, secret.size(), kMaskedSecret);
  return text;
}

}  // namespace

RestClient::RestClient(Properties properties)
    : properties_(std::move(properties)),
      url_(lake::checked_url(setting(properties_, "iceberg.rest.uri"), "iceberg.rest.uri")),
      token_url_(properties_.contains(kTokenUrlProperty)
                     ? lake::checked_url(setting(properties_, kTokenUrlProperty), kTokenUrlProperty)
                     : url_ + "/v1/oauth/tokens"),
      aws_(lake::AwsLogin::of(properties_)),
      token_(setting(properties_, "iceberg.rest.oauth2.token")) {
  if (const std::string given = setting(properties_, "iceberg.rest.prefix"); !given.empty())
    prefix_ = percent_encoded(given, "/") + '/';
}

std::string RestClient::token(bool renew, const Patience& patience) {
  const std::string credential = setting(properties_, kCredentialProperty);
  if (const std::lock_guard lock(mutex_); credential.empty() || (!renew && !token_.empty()))
    return token_;
  const std::size_t colon = credential.find(':');
  const std::string scope = setting(properties_, "iceberg.rest.oauth2.scope");
  std::string form = fmt::format("grant_type=client_credentials&scope={}&client_secret={}",
                                 percent_encoded(scope.empty() ? "catalog" : scope),
                                 percent_encoded(credential.substr(colon + 1)));
  if (colon != std::string::npos)
    form += "&client_id=" + percent_encoded(credential.substr(0, colon));
  const lake::HttpResponse response =
      lake::send({.method = "POST", .url = token_url_, .body = form}, patience);
  // The body is not shown, since it may repeat the secret.
  const Json answer = Json::parse(response.body, nullptr, /*allow_exceptions=*/false);
  if (!response.ok() || !lake::member(answer, "access_token").is_string())
    lake::throw_refusal(response, "log in at " + token_url_, "no token");
  const std::lock_guard lock(mutex_);
  return token_ = answer.at("access_token");
}

RestClient::Answer RestClient::ask_url(const std::string& url, const Json& body,
                                       const Patience& patience) {
  const std::string text = body.is_null() ? "" : body.dump();
  std::string bearer;
  const auto attempt = [&](bool renew) {
    bearer = token(renew, patience);
    lake::HttpRequest request{
        body.is_null() ? "GET" : "POST", url, {"Content-Type: application/json"}, text};
    if (const std::string service = setting(properties_, "iceberg.rest.signing-name");
        !service.empty())
      request.service = service;
    if (bearer.empty()) {
      request.login = &aws_;
    } else {
      request.headers.push_back("Authorization: Bearer " + bearer);
    }
    return lake::send(request, patience);
  };
  lake::HttpResponse response = attempt(/*renew=*/false);
  const bool may_have_expired = response.status == 401 || response.status == 419;
  if (may_have_expired && properties_.contains(kCredentialProperty))
    response = attempt(/*renew=*/true);
  if (response.ok())
    return {response.status,
            response.body.empty() ? Json() : lake::parse_document(url, response.body)};
  if (response.status == 404 || response.status == 409) return {response.status};
  const Json refusal = Json::parse(response.body, nullptr, /*allow_exceptions=*/false);
  const Json& message = lake::member(lake::member(refusal, "error"), "message");
  const std::string said = message.is_string() ? message.get<std::string>() : "no reason given";
  lake::throw_refusal(response, "use " + url,
                      masked(said, bearer.empty() ? aws_.session_token : bearer));
}

std::string RestClient::prefix(const Patience& patience) {
  if (const std::lock_guard lock(mutex_); prefix_) return *prefix_;
  const std::string warehouse = setting(properties_, "warehouse");
  const Answer answer = ask_url(
      url_ + "/v1/config" + (warehouse.empty() ? "" : "?warehouse=" + percent_encoded(warehouse)),
      {}, patience);
  if (answer.status != 200) {
    throw Error(
        Reason::kDestinationError,
        R"({} has no Iceberg catalog for this warehouse. Check "iceberg.rest.uri" and "warehouse".)",
        url_);
  }
  std::string found;
  lake::reading(url_, [&] {
    for (const char* part : {"overrides", "defaults"}) {
      if (found.empty()) found = lake::text_member(lake::member(answer.body, part), "prefix");
    }
  });
  const std::lock_guard lock(mutex_);
  return prefix_.emplace(found.empty() ? "" : percent_encoded(found, "/%") + '/');
}

RestClient::Answer RestClient::ask(const std::string& route, const Json& body,
                                   const Patience& patience) {
  return ask_url(fmt::format("{}/v1/{}{}", url_, prefix(patience), route), body, patience);
}

}  // namespace millrace::iceberg
