#include "base/text/decoding.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/os/charset.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

namespace kiai {
namespace {

using NamePair = std::pair<std::string_view, std::string_view>;

constexpr auto kByteOrderMarks = std::to_array<NamePair>({{kByteOrderMark, "UTF-8"},
                                                          {{"\xff\xfe\0\0", 4}, "UTF-32LE"},
                                                          {{"\0\0\xfe\xff", 4}, "UTF-32BE"},
                                                          {"\xff\xfe", "UTF-16LE"},
                                                          {"\xfe\xff", "UTF-16BE"}});

// Each encoding, and its labels without their punctuation.
constexpr auto kEncodingLabels = std::to_array<NamePair>({
    {"UTF-8", "utf8"},
    {"GB18030", "gb gb2312 gb231280 gbk xgbk cp936 ms936 windows936 euccn chinese"},
    {"CP932", "shiftjis sjis xsjis mskanji ms932 windows31j"},
    {"CP949", "euckr uhc ksc5601 ksc56011987 ms949 windows949 korean"},
    {"EUC-JP", "euc eucjp xeucjp"},
    {"WINDOWS-1252", "iso88591 latin1"},
});

// Empty for a label that is no plain name, which iconv would read as options.
std::string encoding_labelled(std::string_view label) {
  label = trim(label);
  std::string key = to_lower(label);
  std::erase_if(key, [](char c) { return c == '-' || c == '_' || c == ' '; });
  if (key.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789") != std::string::npos) return "";
  for (const auto& [encoding, labels] : kEncodingLabels) {
    if (std::ranges::count(split_words(labels), key) > 0) return std::string(encoding);
  }
  return key.empty() ? "" : std::string(label);
}

std::optional<DecodedText> decode_as(std::string_view bytes, std::string_view label,
                                     DecodedText::Evidence evidence) {
  std::string encoding = encoding_labelled(label);
  if (encoding.empty()) return std::nullopt;
  const std::optional<std::string> converted =
      encoding == "UTF-8" ? std::string(bytes) : convert_to_utf8(bytes, encoding);
  if (!converted) return std::nullopt;
  std::string text = valid_utf8(*converted);
  const bool has_bad_bytes = text != bytes && text.find(kReplacementCharacter) != std::string::npos;
  return DecodedText{std::move(text), std::move(encoding), evidence, has_bad_bytes};
}

// ISO-2022-JP and its kin pass for UTF-8: they have only ASCII's bytes, and switch sets with ESC.
bool may_be_iso_2022(std::string_view bytes) {
  return bytes.find('\x1b') != std::string_view::npos &&
         std::ranges::all_of(bytes, [](unsigned char byte) { return byte < 0x80; });
}

}  // namespace

bool is_known_encoding(std::string_view label) {
  return decode_as("", label, DecodedText::Evidence::kCertain).has_value();
}

DecodedText decode_text(std::string_view bytes, std::string_view label) {
  using enum DecodedText::Evidence;
  for (const auto& [mark, encoding] : kByteOrderMarks) {
    if (!bytes.starts_with(mark)) continue;
    if (auto decoded = decode_as(bytes.substr(mark.size()), encoding, kCertain)) return *decoded;
  }
  // UTF-16 without a mark can be valid UTF-8 too, but no text starts with NUL.
  const bool is_wide = bytes.substr(0, 2).find('\0') != std::string_view::npos;
  if (!is_wide && is_utf8(bytes)) {
    return decode_as(bytes, may_be_iso_2022(bytes) ? label : "", kCertain)
        .value_or(DecodedText{std::string(bytes), "UTF-8"});
  }
  std::optional<DecodedText> decoded = decode_as(bytes, label, kCertain);
  if (!decoded && !is_wide) decoded = decode_as(bytes, guess_encoding(bytes), kGuess);
  return decoded ? std::move(*decoded) : DecodedText{valid_utf8(bytes), "UTF-8", kNone, true};
}

}  // namespace kiai
