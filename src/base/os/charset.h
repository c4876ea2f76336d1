// What libraries know about text encodings. Programs read text through base/text/decoding.h.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kiai {

// With U+FFFD for each byte that makes no sense. Nothing if the system does not know the encoding,
// which is named as for iconv.
std::optional<std::string> convert_to_utf8(std::string_view bytes, const std::string& encoding);

// The name that uchardet gives to text that is not UTF-8, or an empty one.
std::string guess_encoding(std::string_view bytes);

}  // namespace kiai
