#include "protocol/gtp/connection.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/io/files.h"
#include "base/log.h"
#include "base/text/text.h"
#include "search/clock/time_control.h"

namespace kiai::protocol {
namespace {

void send_reply(std::string_view bytes) {
  if (!send_output(bytes)) throw Error("cannot write a reply: " + last_system_error());
}

bool is_control_character(unsigned char letter) { return letter < ' ' || letter == 0x7f; }

}  // namespace

GtpConnection::GtpConnection(Receive receive, Send send)
    : receive_(std::move(receive)), send_(std::move(send)) {}

GtpConnection GtpConnection::on_stdio() { return {receive_input, send_reply}; }

std::optional<std::string> GtpConnection::next_command() {
  for (;;) {
    if (!has_input(search::kForever)) continue;
    if (lines_.empty()) return std::nullopt;
    std::string command = std::move(lines_.front().command);
    lines_.pop_front();
    if (!command.empty()) return command;
  }
}

bool GtpConnection::has_input(double seconds) {
  if (lines_.empty() && !has_ended_) {
    const std::optional<std::string> bytes = receive_(seconds);
    has_ended_ = !bytes;
    for (const char letter : bytes.value_or("\n")) absorb(letter);
  }
  return has_ended_ || !lines_.empty();
}

bool GtpConnection::is_interrupted() {
  if (!has_input() || lines_.empty()) return false;
  const Line& next = lines_.front();
  return next.command.empty() && trim(next.comment.value_or("")) == "interrupt";
}

void GtpConnection::absorb(char letter) {
  if (letter == '\t') letter = ' ';
  if (letter == '\n') {
    lines_.push_back(std::exchange(unfinished_, {}));
  } else if (letter == '#' && !unfinished_.comment) {
    unfinished_.comment.emplace();
  } else if (!is_control_character(letter)) {
    std::string& text = unfinished_.comment ? *unfinished_.comment : unfinished_.command;
    if (text.size() <= kMaxGtpLineBytes && (letter != ' ' || !text.empty())) text += letter;
  }
}

void GtpConnection::open_reply() {
  is_reply_open_ = true;
  stream('=' + id_);
}

void GtpConnection::finish_reply(const std::string& text) {
  if (std::exchange(is_reply_open_, false)) {
    send_(text.empty() ? "\n" : text + "\n\n");
  } else {
    send_(fmt::format("={} {}\n\n", id_, text));
  }
}

void GtpConnection::fail_reply(std::string reason) {
  // The reason may quote a file, and a blank line in it would end the reply early.
  std::ranges::replace_if(reason, is_control_character, ' ');
  if (is_reply_open_) {
    log_line("The search failed: " + reason);
    finish_reply("");
  } else {
    send_(fmt::format("?{} {}\n\n", id_, reason));
  }
}

}  // namespace kiai::protocol
