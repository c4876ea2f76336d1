#include "base/io/sha256.h"

#include <openssl/sha.h>

namespace kiai {

Digest sha256(std::string_view bytes) {
  Digest digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return digest;
}

}  // namespace kiai
