// A child process that is spoken to in lines.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/io/files.h"
#include "base/stopwatch.h"

namespace kiai {

// Splits at spaces, and reads quotes and backslashes as a POSIX shell does. Nothing is expanded.
// On Windows a backslash is a plain letter. Throws UsageError if there is no word or a quote is
// left open.
std::vector<std::string> split_command(std::string_view command);

// The child shares our stderr and no other descriptor. It has a process group of its own, so
// Ctrl-C reaches us alone and we decide when it ends.
class Subprocess {
 public:
  // Runs no shell. The program is looked up on PATH, then in /usr/games.
  explicit Subprocess(std::string_view command);
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  // Closes the child's input, gives it a second to leave, and kills what is left of its group.
  ~Subprocess();

  // Never waits. Throws if the child has stopped reading.
  void write_line(std::string_view line) const;

  // Without the line end. Empty if no line is complete once the child has been heard from or
  // `timeout` has passed. Throws at the end of the output, and for a line beyond 64 KiB.
  std::optional<std::string> read_line(Seconds timeout);

 private:
  struct Child;

  static constexpr double kSecondsToLeave = 1;
  static Error cannot_run(const std::string& program);

  void receive(Seconds timeout);

  std::unique_ptr<Child> child_;
  std::string unread_;
};

}  // namespace kiai
