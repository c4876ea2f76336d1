#pragma once

#include <cctype>
#include <string>
#include <string_view>

namespace kiai {

// `text` as HTML or XML shows it unchanged, between tags or in a quoted attribute.
inline std::string markup_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    switch (c) {
      case '&':
        escaped += "&amp;";
        break;
      case '<':
        escaped += "&lt;";
        break;
      case '>':
        escaped += "&gt;";
        break;
      case '"':
        escaped += "&quot;";
        break;
      case '\'':
        escaped += "&#39;";
        break;
      default:
        escaped += c;
    }
  }
  return escaped;
}

// `text` as a relative path or a query's value in an address. Only slashes keep their meaning.
inline std::string address_text(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string escaped;
  for (const unsigned char c : text) {
    if ((c < 128 && std::isalnum(c) != 0) || c == '/' || c == '.' || c == '-') {
      escaped += static_cast<char>(c);
    } else {
      escaped += {'%', kDigits[c / 16], kDigits[c % 16]};
    }
  }
  return escaped;
}

}  // namespace kiai
