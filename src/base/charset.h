// The system's knowledge of text encodings.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kiai {

inline constexpr std::string_view kUndecodable = "\uFFFD";

// To UTF-8, with kUndecodable for each byte that makes no sense. Nothing if the system does not
// know the encoding, which is named as for iconv.
std::optional<std::string> decode_text(std::string_view bytes, const std::string& encoding);

}  // namespace kiai
