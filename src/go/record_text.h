// Turns a game record's bytes into UTF-8. Asian servers write their country's encoding and often
// name none, or the wrong one, so the words of the game itself are the evidence.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kiai {

// Names for to_utf8, likeliest first; never empty. `expected` is the record's CA, or its server's
// usual encoding, or empty.
std::vector<std::string> likely_encodings(std::string_view bytes, std::string_view expected);

// Without a byte-order mark. What cannot be decoded becomes U+FFFD.
std::string to_utf8(std::string_view bytes, const std::string& encoding);

}  // namespace kiai
