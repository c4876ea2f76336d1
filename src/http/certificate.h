// TLS for a host that has no domain: it signs its own certificate, and tells clients the hash.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/io/files.h"

namespace kiai::http {

struct CertificateHashes {
  std::string pin;         // The SHA-256 of the whole certificate, in hex. Invites carry this.
  std::string public_key;  // The SHA-256 of its public key, in Base64, as in RFC 7469.
};

// Empty unless `pem` holds a certificate.
std::optional<CertificateHashes> hash_certificate(std::string_view pem);

// Creates the two PEM files unless they exist. Returns the certificate's pin.
std::string ensure_self_signed(const Path& certificate_file, const Path& key_file);

}  // namespace kiai::http
