#include "base/io/sha256.h"

#include <openssl/sha.h>

namespace kiai {

Digest sha256(std::string_view bytes) {
  Digest digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return digest;
}

Digest fingerprint(std::string_view bytes) { return sha256(bytes); }

}  // namespace kiai
