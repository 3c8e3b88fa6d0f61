#pragma once

#include <string>
#include <vector>

namespace millrace::harness {

// The command that writes a new key, and a self-signed certificate for an IP address.
inline std::vector<std::string> certificate_command(const std::string& address,
                                                    const std::string& key_file,
                                                    const std::string& certificate_file) {
  return {"openssl",  "req",
          "-x509",    "-nodes",
          "-days",    "1",
          "-newkey",  "ec",
          "-pkeyopt", "ec_paramgen_curve:P-256",
          "-subj",    "/CN=" + address,
          "-addext",  "subjectAltName=IP:" + address,
          "-keyout",  key_file,
          "-out",     certificate_file};
}

}  // namespace millrace::harness
