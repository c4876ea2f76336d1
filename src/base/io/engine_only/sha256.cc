#include "base/io/sha256.h"

#include <zlib.h>

#include <cstring>

namespace kiai {

Digest fingerprint(std::string_view bytes) {
  const auto* data = reinterpret_cast<const Bytef*>(bytes.data());
  const std::uint64_t sums =
      std::uint64_t{adler32_z(1, data, bytes.size())} << 32 | crc32_z(0, data, bytes.size());
  Digest digest{};
  std::memcpy(digest.data(), &sums, sizeof sums);
  return digest;
}

}  // namespace kiai
