// TLS for a host that has no domain: it signs its own certificate, and tells clients the hash.
#pragma once

#include <string>

#include "base/io/files.h"

struct x509_st;

namespace kiai::http {

// The SHA-256 of the certificate, in hex.
std::string pin_of(const x509_st& certificate);

// Creates the two PEM files unless they exist. Returns the certificate's pin.
std::string ensure_self_signed(const Path& certificate_file, const Path& key_file);

}  // namespace kiai::http
