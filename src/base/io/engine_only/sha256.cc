#include "base/io/sha256.h"

namespace kiai {

Digest sha256(std::string_view bytes) { return plain_sha256(bytes); }

}  // namespace kiai
