#pragma once

#include <optional>
#include <string>
#include <string_view>

// The cryptography of logins, on OpenSSL.
namespace millrace::access {

// The stored form: salted, and slow to compute on purpose. docs/formats.md has its layout.
std::string hash_password(std::string_view password);
// Takes as long, and is false, if `hash` is empty or not of that form.
bool matches_hash(std::string_view password, std::string_view hash);

// What caching_sha2_password checks a client's proof against. It has no salt, so it is never
// stored.
std::string quick_digest(std::string_view password);
bool matches_digest(std::string_view password, std::string_view digest);
bool proves_digest(std::string_view proof, std::string_view challenge, std::string_view digest);

// Printable, since clients take a zero byte for its end.
std::string random_challenge(std::size_t size);

// Without TLS, a client encrypts its password with this key, which lasts as long as the process.
std::string public_key_pem();
// Nothing if it was not encrypted with that key.
std::optional<std::string> decrypt_password(std::string_view encrypted, std::string_view challenge);

}  // namespace millrace::access
