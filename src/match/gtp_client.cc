#include "match/gtp_client.h"

#include <fmt/format.h>

#include <utility>

#include "base/error.h"
#include "base/text/text.h"

namespace kiai::match {
namespace {

constexpr std::size_t kMaxGtpReplyBytes = 1 << 20;

}  // namespace

std::string GtpClient::ask(const std::string& command) {
  send(command);
  while (!should_stop_ || !should_stop_()) {
    if (const std::optional<std::string> reply = poll()) return *reply;
  }
  throw WaitInterrupted();
}

void GtpClient::send(const std::string& command) {
  command_ = command;
  since_command_ = {};
  try {
    process_.write_line(command);
  } catch (const Error& error) {
    fail(error.what());
  }
}

std::optional<std::string> GtpClient::poll() {
  try {
    return read_reply();
  } catch (const Error& error) {
    fail(error.what());
  }
}

std::optional<std::string> GtpClient::read_reply() {
  while (since_command_.seconds() < timeout_seconds_) {
    const std::optional<std::string> received = process_.read_line(Seconds(0.1));
    if (!received) return std::nullopt;
    const std::string_view line = trim(*received);
    if (reply_.empty()) {
      // Some engines print a banner before their first reply.
      if (line.starts_with('=') || line.starts_with('?')) reply_ = line;
    } else if (line.empty()) {
      const std::string reply = std::exchange(reply_, {});
      if (reply.starts_with('?')) throw Error(fmt::format("it refused with '{}'", reply));
      command_.clear();
      return std::string(trim(std::string_view(reply).substr(1)));
    } else {
      reply_.append("\n").append(line);
      if (reply_.size() > kMaxGtpReplyBytes) throw Error("its reply is longer than 1 MiB");
    }
  }
  throw Error(fmt::format("it gave no reply in {} seconds", timeout_seconds_));
}

void GtpClient::fail(std::string_view cause) const {
  throw Error(
      fmt::format("the engine '{}' failed at '{}': {}; check that it speaks GTP when run alone",
                  program_, command_, cause));
}

}  // namespace kiai::match
