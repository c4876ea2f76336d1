// The controller's side of GTP.
#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "base/active_stopwatch.h"
#include "base/os/subprocess.h"

namespace kiai::match {

// Thrown by a wait that the user has interrupted.
struct WaitInterrupted : std::exception {};

// Every call throws if the engine dies, refuses the command or takes too long.
class GtpClient {
 public:
  // `ask` gives up once `should_stop`, which may be empty, says so.
  GtpClient(const std::string& program, double timeout_seconds, std::function<bool()> should_stop)
      : program_(program),
        timeout_seconds_(timeout_seconds),
        should_stop_(std::move(should_stop)),
        process_(program) {}

  // Sends `command` and waits for the reply.
  std::string ask(const std::string& command);

  // The same in two steps. `poll` waits a moment at most, and is empty until the reply is whole.
  void send(const std::string& command);
  std::optional<std::string> poll();
  bool is_awaiting_reply() const { return !command_.empty(); }

 private:
  std::optional<std::string> read_reply();
  [[noreturn]] void fail(std::string_view cause) const;

  std::string program_;
  double timeout_seconds_;
  std::function<bool()> should_stop_;
  Subprocess process_;

  std::string command_;
  ActiveStopwatch since_command_;
  std::string reply_;
};

}  // namespace kiai::match
