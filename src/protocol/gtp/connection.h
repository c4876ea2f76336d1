// The two byte streams between the engine and its controller: command lines in, replies out. One
// thread does both, and looks for input between the lines of a streamed reply.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace kiai::protocol {

// Without leading spaces and the comment. A longer command is refused.
inline constexpr std::size_t kMaxGtpLineBytes = 16 << 10;

class GtpConnection {
 public:
  // Returns what arrives within `seconds`, which may be infinite, and nothing once the input ends.
  using Receive = std::function<std::optional<std::string>(double seconds)>;
  // Takes whole lines, and passes them on at once.
  using Send = std::function<void(std::string_view lines)>;

  GtpConnection(Receive receive, Send send);
  static GtpConnection on_stdio();

  // Waits for a line that holds a command, and strips its comment and control characters. A line
  // that is too long keeps one byte more than the limit. Empty at the end of the input.
  std::optional<std::string> next_command();
  // Whether another line, even a blank one, or the end of the input comes within `seconds`.
  bool has_input(double seconds = 0);
  // Whether the next line is GoGui's "# interrupt".
  bool is_interrupted();

  // A reply is either sent whole, or opened, streamed and then finished.
  void set_id(std::string_view id) { id_ = id; }
  void open_reply();
  void stream(const std::string& line) const { send_(line + '\n'); }
  void finish_reply(const std::string& text);
  void fail_reply(std::string reason);

 private:
  struct Line {
    std::string command;
    std::optional<std::string> comment;
  };

  void absorb(char letter);

  Receive receive_;
  Send send_;
  std::deque<Line> lines_;  // Refilled only when empty, so a flood waits in the pipe.
  Line unfinished_;
  bool has_ended_ = false;
  std::string id_;
  bool is_reply_open_ = false;
};

}  // namespace kiai::protocol
