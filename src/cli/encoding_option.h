#pragma once

#include <string>

#include "base/options/options.h"
#include "base/text/decoding.h"

namespace kiai::cli {

// Declares `encoding`, for commands that read game records.
inline void declare_encoding(Options& options, std::string& encoding) {
  options.add({"encoding", Option::Kind::kText,
               "GB18030, Big5, Shift_JIS, EUC-JP, EUC-KR, Windows-1252 or another encoding",
               "How to read records that are not UTF-8, in place of what they name or a guess",
               [&encoding](std::string_view text) { return is_known_encoding(encoding = text); },
               [&encoding] { return encoding; }});
}

}  // namespace kiai::cli
