#include "cli/command.h"

#include "base/text/decoding.h"

namespace kiai::cli {

void GivenOptions::apply_to(const Options& options) const {
  for (const Option& option : options.all()) {
    if (!contains(option.name)) continue;
    for (const std::string& value : values.at(option.name)) options.set(option.name, value);
  }
}

void declare_encoding(Options& options, std::string& encoding) {
  options.add({"encoding", Option::Kind::kText,
               "GB18030, Big5, Shift_JIS, EUC-JP, EUC-KR, Windows-1252 or another encoding",
               "How to read records that are not UTF-8, in place of what they name or a guess",
               [&encoding](std::string_view text) { return is_known_encoding(encoding = text); },
               [&encoding] { return encoding; }});
}

}  // namespace kiai::cli
