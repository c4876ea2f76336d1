#include "base/os/charset.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/os/windows/win32.h"
#include "base/text/text.h"

namespace kiai {
namespace {

// `name` is in lower case, without dashes.
std::optional<UINT> code_page_of(std::string_view name) {
  static const std::map<std::string_view, UINT> named{
      {"utf8", CP_UTF8}, {"gb18030", 54936}, {"big5", 950},     {"eucjp", 20932},
      {"koi8r", 20866},  {"koi8u", 21866},   {"latin1", 28591}, {"latin2", 28592}};
  if (name == "gb18030" && IsValidCodePage(named.at(name)) == FALSE) return 936;  // Its core, GBK.
  if (named.contains(name)) return named.at(name);
  for (const auto& [prefix, first] : {std::pair<std::string_view, UINT>{"cp", 0},
                                      {"windows", 0},
                                      {"ibm", 0},
                                      {"iso8859", 28590}}) {
    if (!name.starts_with(prefix)) continue;
    if (const auto number = parse_number<UINT>(name.substr(prefix.size()))) return first + *number;
  }
  return std::nullopt;
}

// A character at a time, or Windows would put a plausible one in place of a wrong byte.
std::wstring widen(std::string_view bytes, UINT code_page) {
  std::wstring wide;
  while (!bytes.empty()) {
    std::array<wchar_t, 4> units{};
    int count = 0;
    int length = 0;
    while (count == 0 && length < std::min<std::ptrdiff_t>(4, std::ssize(bytes))) {
      count = MultiByteToWideChar(code_page, MB_ERR_INVALID_CHARS, bytes.data(), ++length,
                                  units.data(), units.size());
    }
    wide += count == 0 ? L"\uFFFD" : std::wstring_view(units.data(), count);
    bytes.remove_prefix(count == 0 ? 1 : length);
  }
  return wide;
}

std::wstring from_utf16(std::string_view bytes, bool is_big_endian) {
  std::wstring wide(bytes.size() / 2, 0);
  for (std::size_t i = 0; i < 2 * wide.size(); ++i) {
    wide[i / 2] |= static_cast<unsigned char>(bytes[i]) << ((i % 2 == 0) == is_big_endian ? 8 : 0);
  }
  return wide;
}

std::string narrow(std::wstring_view wide) {
  std::string text(3 * wide.size(), '\0');
  text.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()),
                                  text.data(), static_cast<int>(text.size()), nullptr, nullptr));
  return text;
}

}  // namespace

std::optional<std::string> convert_to_utf8(std::string_view bytes, const std::string& encoding) {
  std::string name = to_lower(encoding);
  std::erase_if(name, [](char letter) { return letter == '-' || letter == '_'; });
  if (name.starts_with("utf16")) return narrow(from_utf16(bytes, name == "utf16be"));
  const std::optional<UINT> code_page = code_page_of(name);
  if (!code_page || IsValidCodePage(*code_page) == FALSE) return std::nullopt;
  return narrow(widen(bytes, *code_page));
}

}  // namespace kiai
