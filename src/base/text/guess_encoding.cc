#include <uchardet/uchardet.h>

#include <algorithm>
#include <memory>

#include "base/os/charset.h"

namespace kiai {

std::string guess_encoding(std::string_view bytes) {
  constexpr std::size_t kSampleBytes = 64 << 10;
  constexpr std::size_t kContextBytes = 64;
  // uchardet weighs no fewer than five characters, and a record may have only two short names.
  constexpr int kReadings = 4;
  const std::size_t first =
      std::ranges::find_if(bytes, [](char c) { return (c & 0x80) != 0; }) - bytes.begin();
  const std::string_view sample =
      bytes.substr(first - std::min(first, kContextBytes), kSampleBytes);

  const std::unique_ptr<uchardet, void (*)(uchardet_t)> detector(uchardet_new(), uchardet_delete);
  for (int reading = 0; reading < kReadings; ++reading) {
    uchardet_handle_data(detector.get(), sample.data(), sample.size());
  }
  uchardet_data_end(detector.get());
  return uchardet_get_charset(detector.get());
}

}  // namespace kiai
