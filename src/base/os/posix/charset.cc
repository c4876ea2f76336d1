#include "base/os/charset.h"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>

#include "base/text/utf8.h"

namespace kiai {

std::optional<std::string> convert_to_utf8(std::string_view bytes, const std::string& encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) return std::nullopt;
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);

  std::string text;
  char* in = const_cast<char*>(bytes.data());
  for (std::size_t in_left = bytes.size(); in_left > 0;) {
    std::array<char, 4096> buffer;
    char* out = buffer.data();
    std::size_t out_left = buffer.size();
    const bool is_stuck =
        iconv(opened, &in, &in_left, &out, &out_left) == SIZE_MAX && errno != E2BIG;
    text.append(buffer.data(), out);
    if (!is_stuck) continue;
    text += kReplacementCharacter;
    if (in_left == 0) break;
    ++in;
    --in_left;
  }
  return text;
}

}  // namespace kiai
