#include "data/compression.h"

#include <fmt/format.h>
#include <zstd.h>

#include <memory>

#include "base/error.h"

namespace kiai::data {
namespace {

// Self-play writes tens of megabytes a second; higher levels gain little on search results.
constexpr int kLevel = 1;

std::size_t checked(std::size_t result) {
  if (ZSTD_isError(result) != 0) throw Error(fmt::format("zstd: {}", ZSTD_getErrorName(result)));
  return result;
}

std::string frame_at(int level, std::string_view bytes) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  checked(ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level));
  checked(ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1));
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  frame.resize(checked(
      ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size())));
  return frame;
}

}  // namespace

std::string compress(std::string_view bytes) { return frame_at(kLevel, bytes); }

std::string frame_quickly(std::string_view bytes) { return frame_at(ZSTD_minCLevel(), bytes); }

std::string decompress(std::string_view frame, std::size_t max_bytes) {
  // The two error codes of this call are also larger than any limit.
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > max_bytes) throw Error("it does not start with a zstd header of a plausible size");
  std::string bytes(size, '\0');
  bytes.resize(checked(ZSTD_decompress(bytes.data(), bytes.size(), frame.data(), frame.size())));
  return bytes;
}

}  // namespace kiai::data
