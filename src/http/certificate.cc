#include "http/certificate.h"

#include <fmt/format.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include <memory>

#include "base/error.h"
#include "base/io/sha256.h"

namespace kiai::http {
namespace {

using OwnedBio = std::unique_ptr<BIO, decltype(&BIO_free)>;
using OwnedCertificate = std::unique_ptr<X509, decltype(&X509_free)>;

void require_openssl(bool has_worked) {
  if (!has_worked) throw Error("OpenSSL could not make a certificate; give one with --tls-cert");
}

template <class Write>
std::string pem_text(Write write) {
  const OwnedBio buffer(BIO_new(BIO_s_mem()), BIO_free);
  require_openssl(buffer && write(buffer.get()) == 1);
  char* text = nullptr;
  const auto length = static_cast<std::size_t>(BIO_get_mem_data(buffer.get(), &text));
  return {text, length};
}

void create_self_signed(const Path& certificate_file, const Path& key_file) {
  constexpr long kValidSeconds = 20L * 365 * 24 * 3600;
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const OwnedCertificate certificate(X509_new(), X509_free);
  require_openssl(key && certificate);

  X509_NAME* name = X509_get_subject_name(certificate.get());
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>("kiai"), -1, -1, 0);
  X509_set_issuer_name(certificate.get(), name);
  ASN1_INTEGER_set(X509_get_serialNumber(certificate.get()), 1);
  X509_gmtime_adj(X509_getm_notBefore(certificate.get()), 0);
  X509_gmtime_adj(X509_getm_notAfter(certificate.get()), kValidSeconds);
  X509_set_pubkey(certificate.get(), key.get());
  require_openssl(X509_sign(certificate.get(), key.get(), EVP_sha256()) > 0);

  write_secret_file(key_file, pem_text([&](BIO* out) {
                      return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr,
                                                      nullptr);
                    }));
  write_file_atomically(certificate_file, pem_text([&](BIO* out) {
                          return PEM_write_bio_X509(out, certificate.get());
                        }));
}

}  // namespace

std::optional<CertificateHashes> hash_certificate(std::string_view pem) {
  const OwnedBio text(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  const OwnedCertificate certificate(
      text ? PEM_read_bio_X509(text.get(), nullptr, nullptr, nullptr) : nullptr, X509_free);
  if (!certificate) return std::nullopt;

  Digest whole{};
  Digest key{};
  X509_digest(certificate.get(), EVP_sha256(), whole.data(), nullptr);
  ASN1_item_digest(ASN1_ITEM_rptr(X509_PUBKEY), EVP_sha256(),
                   X509_get_X509_PUBKEY(certificate.get()), key.data(), nullptr);
  std::string base64(2 * key.size(), '\0');
  base64.resize(
      EVP_EncodeBlock(reinterpret_cast<unsigned char*>(base64.data()), key.data(), sizeof key));
  return CertificateHashes{to_hex(whole), base64};
}

std::string ensure_self_signed(const Path& certificate_file, const Path& key_file) {
  constexpr std::size_t kMaxPemBytes = 1 << 20;
  if (!std::filesystem::exists(certificate_file)) create_self_signed(certificate_file, key_file);
  if (const auto hashes = hash_certificate(read_file(certificate_file, kMaxPemBytes))) {
    return hashes->pin;
  }
  throw Error(fmt::format("cannot read {}; restore it, or delete it and issue the invites again",
                          certificate_file.string()));
}

}  // namespace kiai::http
