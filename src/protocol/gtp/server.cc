#include "protocol/gtp/server.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/text/text.h"
#include "protocol/gtp/commands.h"

namespace kiai::protocol {
namespace {

bool fits_usage(std::string_view usage, int count) {
  const auto most = std::ssize(split_words(usage));
  return count >= most - std::ranges::count(usage, '[') &&
         (count <= most || usage.find("...") != std::string_view::npos);
}

std::string run_gtp_command(engine::Session& session, GtpConnection& connection,
                            std::span<const std::string_view> words) {
  const GtpCommand* command = words.empty() ? nullptr : find_gtp_command(words[0]);
  if (command == nullptr) throw Error("unknown command");
  const GtpCall call{session, connection, words.subspan(1)};
  if (!fits_usage(command->usage, call.size())) {
    throw Error(fmt::format("syntax error: {} takes {}", command->name,
                            command->usage.empty() ? "no arguments" : command->usage));
  }
  return command->run(call);
}

// False after `quit`.
bool answer_gtp_line(engine::Session& session, GtpConnection& connection, const std::string& line) {
  const std::vector<std::string_view> all_words = split_words(line);
  const bool has_id = all_words[0].find_first_not_of("0123456789") == std::string_view::npos;
  const auto words = std::span(all_words).subspan(has_id ? 1 : 0);
  connection.set_id(has_id ? all_words[0] : "");
  std::string reply;
  try {
    if (line.size() > kMaxGtpLineBytes) {
      throw Error(fmt::format("line too long; the limit is {} bytes", kMaxGtpLineBytes));
    }
    reply = run_gtp_command(session, connection, words);
  } catch (const Error& error) {
    connection.fail_reply(error.what());
    return true;
  }
  connection.finish_reply(reply);
  return words[0] != "quit";
}

}  // namespace

void serve_gtp(engine::Session& session, GtpConnection& connection) {
  // gtp2ogs looks for this name before it reads the chat lines.
  if (session.settings().chat) log_line("Chat lines follow in KataGo's format.");
  while (const std::optional<std::string> line = connection.next_command()) {
    if (!answer_gtp_line(session, connection, *line)) return;
    session.ponder();  // Only now, so that the reply does not wait for it.
  }
}

void serve_gtp_on_stdio(engine::Session& session) {
  GtpConnection connection = GtpConnection::on_stdio();
  serve_gtp(session, connection);
}

std::string serve_gtp(engine::Session& session, std::string_view commands) {
  std::optional<std::string> unread(commands);
  std::string replies;
  GtpConnection connection([&](double /*seconds*/) { return std::exchange(unread, std::nullopt); },
                           [&](std::string_view lines) { replies += lines; });
  serve_gtp(session, connection);
  return replies;
}

}  // namespace kiai::protocol
