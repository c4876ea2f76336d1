#include "engine/gtp_server.h"

#include <fmt/core.h>

#include <algorithm>
#include <istream>
#include <ostream>

#include "base/error.h"
#include "base/text.h"
#include "engine/gtp_commands.h"

namespace kiai {
namespace {

// The next line that holds a command, without comments and control characters; empty at the end
// of the input. Keeps one byte more than the limit, which marks the line as too long.
std::string read_command(std::istream& in) {
  std::string line;
  bool in_comment = false;
  for (char letter = 0; in.get(letter);) {
    if (letter == '\n' && !line.empty()) break;
    if (letter == '\n' || letter == '#') in_comment = letter == '#';
    if (letter == '\t') letter = ' ';
    const bool is_control = static_cast<unsigned char>(letter) < ' ' || letter == '\x7f';
    if (in_comment || is_control || (letter == ' ' && line.empty())) continue;
    if (line.size() <= kMaxGtpLineBytes) line += letter;
  }
  return line;
}

bool fits_usage(std::string_view usage, int count) {
  const auto most = std::ssize(split_words(usage));
  return count >= most - std::ranges::count(usage, '[') &&
         (count <= most || usage.find("...") != std::string_view::npos);
}

std::string run_command(Session& session, std::span<const std::string_view> words) {
  const GtpCommand* command = words.empty() ? nullptr : find_gtp_command(words[0]);
  if (command == nullptr) throw Error("unknown command");
  const GtpArguments arguments(words.subspan(1));
  if (!fits_usage(command->usage, arguments.size())) {
    throw Error(fmt::format("syntax error: {} takes {}", command->name,
                            command->usage.empty() ? "no arguments" : command->usage));
  }
  return command->run(session, arguments);
}

void write_reply(std::ostream& out, char mark, std::string_view id, std::string_view text) {
  out << mark << id << ' ' << text << "\n\n" << std::flush;
}

// A failure may quote a file, and a blank line in it would end the reply early.
std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, ' ');
  return text;
}

}  // namespace

void serve_gtp(Session& session, std::istream& in, std::ostream& out) {
  while (out) {
    const std::string line = read_command(in);
    if (line.empty()) return;
    const std::vector<std::string_view> all_words = split_words(line);
    const bool has_id = all_words[0].find_first_not_of("0123456789") == std::string_view::npos;
    const std::string_view id = has_id ? all_words[0] : "";
    const auto words = std::span(all_words).subspan(has_id ? 1 : 0);
    try {
      if (line.size() > kMaxGtpLineBytes) {
        throw Error(fmt::format("line too long; the limit is {} bytes", kMaxGtpLineBytes));
      }
      write_reply(out, '=', id, run_command(session, words));
      if (words[0] == "quit") return;
    } catch (const Error& error) {
      write_reply(out, '?', id, on_one_line(error.what()));
    }
  }
  throw Error("cannot write a reply: the output is closed or full");
}

}  // namespace kiai
