#include "platform/tls_files.h"

#include <gmock/gmock.h>

#include <fstream>
#include <string>

#include "support/machine.h"

namespace millrace {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

void require_files_of(const std::string& url) {
  Findings findings;
  const Endpoint endpoint = parse_endpoint({{"url", url}}, findings);
  findings.refuse_on_problems();
  require_tls_files(endpoint, Reason::kSourceDenied);
}

TEST(TlsFiles, TakesTheSystemsAuthoritiesOnlyToVerifyInFull) {
  const std::string url = "postgres://me@db/shop?sslrootcert=system&sslmode=";
  EXPECT_NO_THROW(require_files_of(url + "verify-full"));
  EXPECT_NO_THROW(require_files_of(url + "prefer"));
  for (const char* mode : {"require", "verify-ca"}) {
    EXPECT_THAT([&] { require_files_of(url + mode); },
                ThrowsMessage<Error>(HasSubstr("needs ssl_mode verify-full")))
        << mode;
  }
}

TEST(TlsFiles, FindsAPassphraseInTheFileThatMysqlWouldTakeTheKeyFrom) {
  const harness::ScratchFolder scratch;
  const std::string both = scratch / "client.pem";
  std::ofstream(both) << "-----BEGIN CERTIFICATE-----\n-----BEGIN ENCRYPTED PRIVATE KEY-----\n";
  EXPECT_THAT([&] { require_files_of("mysql://me@db/shop?sslmode=require&sslcert=" + both); },
              ThrowsMessage<Error>(HasSubstr("has a passphrase")));
}

}  // namespace
}  // namespace millrace
