#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "base/text/utf8.h"

namespace kiai {

// Without a byte-order mark and line feeds. Carriage returns stay, for `trim` to remove.
inline std::vector<std::string_view> split_lines(std::string_view text) {
  text = without_byte_order_mark(text);
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

}  // namespace kiai
