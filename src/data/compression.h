// Checksummed zstd frames.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace kiai::data {

std::string compress(std::string_view bytes);
// Hardly compresses, and so costs about as much as a copy.
std::string frame_quickly(std::string_view bytes);

// Throws if the frame is damaged or would expand beyond `max_bytes`.
std::string decompress(std::string_view frame, std::size_t max_bytes);

}  // namespace kiai::data
