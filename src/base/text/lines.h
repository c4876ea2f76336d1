#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace kiai {

// Without a byte-order mark and line feeds. Carriage returns stay, for `trim` to remove.
inline std::vector<std::string_view> split_lines(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

}  // namespace kiai
