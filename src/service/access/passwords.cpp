#include "service/access/passwords.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/rsa.h>

#include <memory>

#include "core/error.h"
#include "core/text.h"

namespace millrace::access {
namespace {

constexpr std::string_view kScheme = "pbkdf2-sha256";
constexpr int kIterations = 600'000;
constexpr std::size_t kSaltBytes = 16;
constexpr std::size_t kDigestBytes = 32;
constexpr std::size_t kRsaBits = 2048;

unsigned char* bytes_of(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }
const unsigned char* bytes_in(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

void require_success(bool succeeded) {
  if (!succeeded) throw Error(Reason::kInternal, "OpenSSL failed. Check its configuration.");
}

bool equal_in_constant_time(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

std::string random_bytes(std::size_t size) {
  std::string bytes(size, '\0');
  require_success(RAND_bytes(bytes_of(bytes), static_cast<int>(size)) == 1);
  return bytes;
}

std::string sha256(std::string_view text) {
  std::string digest(kDigestBytes, '\0');
  require_success(
      EVP_Digest(text.data(), text.size(), bytes_of(digest), nullptr, EVP_sha256(), nullptr) == 1);
  return digest;
}

// The mask repeats as needed.
std::string masked(std::string text, std::string_view mask) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    text[i] = static_cast<char>(text[i] ^ mask[i % mask.size()]);
  }
  return text;
}

std::string hash_with(std::string_view password, std::string_view salt, int iterations) {
  std::string key(kDigestBytes, '\0');
  require_success(PKCS5_PBKDF2_HMAC(password.data(), static_cast<int>(password.size()),
                                    bytes_in(salt), static_cast<int>(salt.size()), iterations,
                                    EVP_sha256(), kDigestBytes, bytes_of(key)) == 1);
  return fmt::format("{}${}${}${}", kScheme, iterations, to_hex(salt), to_hex(key));
}

// Made on first use, which takes a moment that start-up should not pay.
EVP_PKEY* private_key() {
  static EVP_PKEY* const key = EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", kRsaBits);
  require_success(key != nullptr);
  return key;
}

}  // namespace

std::string hash_password(std::string_view password) {
  return hash_with(password, random_bytes(kSaltBytes), kIterations);
}

bool matches_hash(std::string_view password, std::string_view hash) {
  std::vector<std::string_view> parts = split_unquoted(hash, '$');
  parts.resize(4);
  std::string salt;
  append_from_hex(salt, parts[2]);
  const int iterations = parse_number<int>(parts[1]).value_or(kIterations);
  return equal_in_constant_time(hash_with(password, salt, iterations), hash);
}

std::string quick_digest(std::string_view password) { return sha256(sha256(password)); }

bool matches_digest(std::string_view password, std::string_view digest) {
  return equal_in_constant_time(quick_digest(password), digest);
}

// The proof is SHA256(password) XOR SHA256(digest, challenge).
bool proves_digest(std::string_view proof, std::string_view challenge, std::string_view digest) {
  const std::string mask = sha256(std::string(digest).append(challenge));
  return equal_in_constant_time(sha256(masked(std::string(proof), mask)), digest);
}

std::string random_challenge(std::size_t size) {
  constexpr unsigned kSymbols = 64;
  std::string challenge = random_bytes(size);
  for (char& c : challenge) c = static_cast<char>('0' + static_cast<unsigned char>(c) % kSymbols);
  return challenge;
}

std::string public_key_pem() {
  const std::unique_ptr<BIO, decltype(&BIO_free)> out(BIO_new(BIO_s_mem()), BIO_free);
  require_success(out && PEM_write_bio_PUBKEY(out.get(), private_key()) == 1);
  std::string pem(BIO_ctrl_pending(out.get()), '\0');
  BIO_read(out.get(), pem.data(), static_cast<int>(pem.size()));
  return pem;
}

std::optional<std::string> decrypt_password(std::string_view encrypted,
                                            std::string_view challenge) {
  const std::unique_ptr<EVP_PKEY_CTX, decltype(&EVP_PKEY_CTX_free)> context(
      EVP_PKEY_CTX_new(private_key(), nullptr), EVP_PKEY_CTX_free);
  require_success(context && EVP_PKEY_decrypt_init(context.get()) == 1 &&
                  EVP_PKEY_CTX_set_rsa_padding(context.get(), RSA_PKCS1_OAEP_PADDING) == 1);
  std::string plain(kRsaBits / 8, '\0');
  std::size_t size = plain.size();
  if (EVP_PKEY_decrypt(context.get(), bytes_of(plain), &size, bytes_in(encrypted),
                       encrypted.size()) != 1) {
    return std::nullopt;
  }
  return masked(plain.substr(0, size), challenge);
}

}  // namespace millrace::access
