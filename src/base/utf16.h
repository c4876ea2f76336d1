// For formats whose meaning is all in ASCII, saved by PowerShell or as Notepad's "Unicode".
#pragma once

#include <string>
#include <string_view>

namespace kiai {

// After a UTF-16 byte-order mark: one byte for each code unit, with `?` for those beyond Latin-1.
// Any other text comes back as it is.
inline std::string narrow_utf16(std::string_view bytes) {
  const bool big_endian = bytes.starts_with("\xfe\xff");
  if (!big_endian && !bytes.starts_with("\xff\xfe")) return std::string(bytes);
  std::string text;
  for (std::size_t i = 2; i + 1 < bytes.size(); i += 2) {
    text += bytes[big_endian ? i : i + 1] == 0 ? bytes[big_endian ? i + 1 : i] : '?';
  }
  return text;
}

}  // namespace kiai
