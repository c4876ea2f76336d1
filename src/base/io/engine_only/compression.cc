// Only stored games are compressed, and playing needs none.
#include "base/io/compression.h"

#include "base/error.h"

namespace kiai {
namespace {

[[noreturn]] void lack_zstd() {
  throw Error(
      "this kiai only plays and analyses; for stored games, build without KIAI_ENGINE_ONLY");
}

}  // namespace

std::string compress(std::string_view /*bytes*/) { lack_zstd(); }

std::string decompress(std::string_view /*frame*/, std::size_t /*max_bytes*/) { lack_zstd(); }

}  // namespace kiai
