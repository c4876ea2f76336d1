#include "base/os/subprocess.h"

#include <fmt/format.h>

namespace kiai {

std::vector<std::string> split_command(std::string_view command) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < command.size(); ++i) {
    const char letter = command[i];
    const bool was_in_word = in_word;
    in_word = quote != 0 || (letter != ' ' && letter != '\t' && letter != '\n');
    if (!in_word) continue;
    if (!was_in_word) words.emplace_back();

    const char next = i + 1 < command.size() ? command[i + 1] : '\0';
    const bool can_escape = quote == 0 || (quote == '"' && (next == '"' || next == '\\'));
    if (letter == '\\' && next != 0 && can_escape && Path::preferred_separator != '\\') {
      words.back() += command[++i];
    } else if (quote == 0 && (letter == '\'' || letter == '"')) {
      quote = letter;
    } else if (quote != 0 && letter == quote) {
      quote = 0;
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0) throw UsageError(fmt::format("close the {} in the command {}", quote, command));
  if (words.empty()) throw UsageError("the command is empty; name a program");
  return words;
}

Error Subprocess::cannot_run(const std::string& program) {
  return Error(fmt::format("cannot run {}: {}; install it or give its full path", program,
                           last_system_error()));
}

std::optional<std::string> Subprocess::read_line(Seconds timeout) {
  constexpr std::size_t kMaxLineBytes = 64 << 10;
  if (unread_.find('\n') == std::string::npos) {
    if (unread_.size() > kMaxLineBytes) throw Error("it wrote a line of more than 64 KiB");
    receive(timeout);
  }
  const std::size_t end = unread_.find('\n');
  if (end == std::string::npos) return std::nullopt;
  std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  return line;
}

}  // namespace kiai
